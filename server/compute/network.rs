//! Flow accumulation in linear time: every cell drains to at most one neighbour.

use rayon::prelude::*;

/// The neighbours as `[columns, rows]` away, in the order that wins a tie.
pub const AROUND: [[isize; 2]; 8] = [[-1, 0], [1, 0], [0, -1], [0, 1], [1, -1], [1, 1], [-1, -1], [-1, 1]];
/// The direction of a cell that drains nowhere.
pub const STAY: u8 = 8;
/// Added to a direction that leaves by the left or right edge, or by the top or bottom, and comes in opposite.
const WRAPS: [u8; 2] = [16, 32];

/// Rows are accumulated in bands this tall: few enough to stay in the cache, and enough that most
/// paths end inside one.
const BAND_ROWS: usize = 64;

/// Where each cell drains. No direction leads off the map, and no path runs in a circle.
pub struct Network {
    pub columns: usize,
    /// An index into [`AROUND`], with [`WRAPS`]; or [`STAY`].
    pub directions: Vec<u8>,
}

/// How far each direction leads in row-major order; [`STAY`] leads nowhere.
pub struct Steps([isize; 64]);

/// The cells in an order that has each before the one it drains to.
pub struct Order {
    /// For each band, the cells whose catchment and receiver lie inside it, counted from its start.
    bands: Vec<Vec<u32>>,
    /// The rest, which come after them.
    trunk: Vec<u32>,
}

/// The direction in which one of [`AROUND`] leads from `[column, row]`, on a map of `size` that repeats.
pub fn heading(at: [usize; 2], way: u8, size: [usize; 2]) -> u8 {
    let leaves = |axis: usize| at[axis].wrapping_add_signed(AROUND[usize::from(way)][axis]) >= size[axis];
    way + WRAPS[0] * u8::from(leaves(0)) + WRAPS[1] * u8::from(leaves(1))
}

/// The direction that leads back.
pub fn back(direction: u8) -> u8 {
    direction ^ if is_diagonal(direction) { 3 } else { 1 }
}

pub fn is_diagonal(direction: u8) -> bool {
    direction & 4 != 0
}

impl Steps {
    /// The cell that a direction leads to.
    #[inline(always)]
    pub fn from(&self, cell: usize, direction: u8) -> usize {
        cell.wrapping_add_signed(self.0[usize::from(direction & 63)])
    }
}

impl Network {
    /// `directions` are indices into [`AROUND`], or [`STAY`]. If the map `wraps`, they may lead off it.
    pub fn new(columns: usize, directions: Vec<u8>, wraps: bool) -> Self {
        let (size, mut network) = ([columns, directions.len() / columns], Self { columns, directions });
        for cell in network.edge_cells().take_while(|_| wraps) {
            let direction = &mut network.directions[cell];
            if *direction != STAY {
                *direction = heading([cell % columns, cell / columns], *direction, size);
            }
        }
        network
    }

    pub fn steps(&self) -> Steps {
        let size = [self.columns, self.directions.len() / self.columns].map(|side| side as isize);
        Steps(std::array::from_fn(|direction| {
            let length = |axis: usize| if direction as u8 & WRAPS[axis] == 0 { 1 } else { 1 - size[axis] };
            AROUND.get(direction % 16).map_or(0, |[x, y]| y * length(1) * size[0] + x * length(0))
        }))
    }

    /// Each once.
    fn edge_cells(&self) -> impl Iterator<Item = usize> + use<> {
        let (columns, rows) = (self.columns, self.directions.len() / self.columns);
        (0..rows).flat_map(move |row| {
            let stride = if row == 0 || row + 1 == rows { 1 } else { (columns - 1).max(1) };
            (row * columns..(row + 1) * columns).step_by(stride)
        })
    }

    /// How many cells drain through each, itself included.
    pub fn accumulate(&self) -> (Vec<u32>, Order) {
        let (cells, band, steps) = (self.directions.len(), self.columns * BAND_ROWS, self.steps());
        let (mut flow, mut waiting) = (vec![0u32; cells], vec![0u8; cells]);
        for cell in self.edge_cells().filter(|&cell| self.directions[cell] > STAY) {
            waiting[steps.from(cell, self.directions[cell])] += 1;
        }
        let parts = flow.par_chunks_mut(band).zip(waiting.par_chunks_mut(band)).enumerate();
        let (bands, leaving): (Vec<_>, Vec<_>) =
            parts.map(|(index, (flow, waiting))| self.accumulate_band(index * band, flow, waiting)).unzip();

        let mut trunk = leaving.concat();
        let mut next = 0;
        while let Some(&cell) = trunk.get(next) {
            next += 1;
            let cell = cell as usize;
            let receiver = steps.from(cell, self.directions[cell]);
            if receiver != cell {
                flow[receiver] += flow[cell];
                waiting[receiver] -= 1;
                if waiting[receiver] == 0 {
                    trunk.push(receiver as u32);
                }
            }
        }
        (flow, Order { bands, trunk })
    }

    /// Kahn's algorithm, without branches on the data. Returns the cells that were finished, and
    /// those that are ready but drain into another band.
    fn accumulate_band(&self, start: usize, flow: &mut [u32], waiting: &mut [u8]) -> (Vec<u32>, Vec<u32>) {
        let (cells, steps) = (flow.len(), self.steps());
        flow.fill(1);
        // A plain direction never leads off the map, so shifted rows cannot wrap round.
        for (way, step) in steps.0[..8].iter().enumerate() {
            let first = start as isize - step;
            let donors = self.directions.get(first.max(0) as usize..).unwrap_or_default();
            for (count, &direction) in waiting.iter_mut().skip((-first).max(0) as usize).zip(donors) {
                *count += u8::from(direction == way as u8);
            }
        }
        let directions = &self.directions[start..start + cells];
        let (mut queue, mut leaving) = (vec![0u32; cells + 1], Vec::new());
        let (mut next, mut kept, mut end) = (0, 0, 0);
        for (cell, &count) in waiting.iter().enumerate() {
            queue[end] = cell as u32;
            end += usize::from(count == 0);
        }
        while next < end {
            let cell = queue[next] as usize;
            next += 1;
            let receiver = steps.from(cell, directions[cell]);
            if receiver >= cells {
                leaving.push((start + cell) as u32);
                continue;
            }
            queue[kept] = cell as u32;
            kept += 1;
            flow[receiver] += flow[cell] * u32::from(receiver != cell);
            waiting[receiver] = waiting[receiver].wrapping_sub(1);
            queue[end] = receiver as u32;
            end += usize::from(waiting[receiver] == 0);
        }
        queue.truncate(kept);
        (queue, leaving)
    }

    /// Sets every value to `update(cell, its value, its receiver's new value)`, working upstream.
    /// A cell that drains nowhere is its own receiver.
    pub fn sweep_upstream<T: Copy + Send>(
        &self,
        order: &Order,
        values: &mut [T],
        update: impl Fn(usize, T, T) -> T + Sync,
    ) {
        let (band, steps) = (self.columns * BAND_ROWS, self.steps());
        let sweep = |start: usize, cells: &[u32], values: &mut [T]| {
            for cell in cells.iter().rev().map(|&cell| cell as usize) {
                let receiver = steps.from(cell, self.directions[start + cell]);
                values[cell] = update(start + cell, values[cell], values[receiver]);
            }
        };
        sweep(0, &order.trunk, values);
        let parts = values.par_chunks_mut(band).zip(&order.bands).enumerate();
        parts.for_each(|(index, (values, cells))| sweep(index * band, cells, values));
    }
}
