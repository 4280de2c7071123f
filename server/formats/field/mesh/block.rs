//! Greedy insertion: the cell that lies furthest from the mesh becomes a vertex, until none is too far.

use std::collections::BinaryHeap;

use super::delaunay::{Point, Triangulation};
use crate::base::Grid;
use crate::base::hash::{hash, unit};
use crate::formats::field::tile::Tile;

/// Added to the error of a cell that is a vertex already, or may not become one.
const NEVER: f32 = f32::NEG_INFINITY;

#[derive(Default)]
pub struct Block {
    /// Its vertices, as cells of the whole map.
    pub cells: Vec<[u32; 2]>,
    pub triangles: Vec<[u32; 3]>,
}

struct Samples {
    /// With 0 for no data.
    heights: Grid,
    /// What is added to each cell's error.
    urgency: Vec<f32>,
}

/// `area` is at least 2×2.
pub fn simplified(map: &Grid, area: Tile, tolerance: f32) -> Block {
    let (mut samples, [columns, rows]) =
        (Samples::of(map, area, tolerance), area.size.map(|side| side as i32));
    let mut mesh = Triangulation::of_rectangle([columns - 1, rows - 1]);
    // Errors are positive, so their bits sort as they do.
    let (mut queue, mut fresh) = (BinaryHeap::new(), vec![0, 1]);
    loop {
        for &triangle in &fresh {
            let (error, point) = samples.worst_in(mesh.corners(triangle));
            queue.extend(
                (error > tolerance).then(|| (error.to_bits(), triangle, mesh.edition(triangle), point)),
            );
        }
        let mut candidates = std::iter::from_fn(|| queue.pop());
        let Some((_, triangle, _, point)) = candidates.find(|entry| mesh.edition(entry.1) == entry.2) else {
            break;
        };
        samples.urgency[(point[1] * columns + point[0]) as usize] = NEVER;
        mesh.insert(point, triangle, &mut fresh);
    }

    let (mut block, mut numbers) = (Block::default(), vec![u32::MAX; samples.urgency.len()]);
    let cell = |[x, y]: Point| [area.corner[0] + x as u32, area.corner[1] + y as u32];
    for [a, b, c] in
        mesh.triangles().filter(|corners| corners.iter().all(|&point| is_known(map, cell(point))))
    {
        // Rows run towards the viewer, so the turn is the opposite one from above.
        let corners = [a, c, b].map(|point| {
            let number = &mut numbers[(point[1] * columns + point[0]) as usize];
            if *number == u32::MAX {
                *number = block.cells.len() as u32;
                block.cells.push(cell(point));
            }
            *number
        });
        block.triangles.push(corners);
    }
    block
}

impl Samples {
    /// Both sides of the rim of a hole become vertices, so that the hole is made of whole triangles.
    fn of(map: &Grid, Tile { corner, size }: Tile, tolerance: f32) -> Self {
        let cells = || {
            (0..size[1]).flat_map(|row| (0..size[0]).map(move |column| [corner[0] + column, corner[1] + row]))
        };
        let is_on_rim = |[column, row]: [u32; 2]| {
            let near = |at: u32, axis: usize| at.saturating_sub(1)..(at + 2).min(map.size[axis]);
            near(row, 1)
                .any(|y| near(column, 0).any(|x| is_known(map, [x, y]) != is_known(map, [column, row])))
        };
        let heights = cells().map(|cell| if is_known(map, cell) { map.at(cell[0], cell[1]) } else { 0.0 });
        let urgency =
            cells().enumerate().map(|(index, cell)| if is_on_rim(cell) { must(index) } else { 0.0 });
        let mut samples = Self { heights: Grid::new(size, heights.collect()), urgency: urgency.collect() };
        let [columns, rows] = size.map(|side| side as usize);
        let (right, bottom) = (columns - 1, (rows - 1) * columns);
        for (first, step, count) in
            [(0, 1, columns), (bottom, 1, columns), (0, columns, rows), (right, columns, rows)]
        {
            samples.settle_edge(&(first..).step_by(step).take(count).collect::<Vec<_>>(), tolerance);
        }
        samples
    }

    /// Decides which cells of an edge are vertices, by Douglas and Peucker's halving.
    fn settle_edge(&mut self, cells: &[usize], tolerance: f32) {
        let mut spans = vec![[0, cells.len() - 1]];
        while let Some([first, last]) = spans.pop() {
            let height = |index: usize| f64::from(self.heights.values[cells[index]]);
            let rise = (height(last) - height(first)) / (last - first) as f64;
            let error = |index: usize| match self.urgency[cells[index]] > 0.0 {
                true => f64::INFINITY,
                false => (height(index) - height(first) - rise * (index - first) as f64).abs(),
            };
            let worst =
                (first + 1..last).map(|index| (error(index), index)).max_by(|a, b| a.0.total_cmp(&b.0));
            match worst.filter(|(error, _)| *error > tolerance.into()) {
                Some((_, index)) => {
                    self.urgency[cells[index]] = must(cells[index]);
                    spans.extend([[first, index], [index, last]]);
                }
                None => cells[first + 1..last].iter().for_each(|&cell| self.urgency[cell] = NEVER),
            }
        }
        for end in [cells[0], cells[cells.len() - 1]] {
            self.urgency[end] = NEVER;
        }
    }

    /// The cell of a triangle, edges included, that is most in need of a vertex; and that need.
    fn worst_in(&self, corners @ [a, b, c]: [Point; 3]) -> (f32, Point) {
        let columns = self.heights.size[0] as i32;
        let height = |[x, y]: Point| self.heights.values[(y * columns + x) as usize];
        let (ab, ac) = ([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]);
        let (area, base) = (f64::from(ab[0] * ac[1] - ab[1] * ac[0]), height(a));
        let mut worst = (0.0, a);
        // By Pick's theorem, the smallest triangle holds no cell but its corners.
        if area == 1.0 {
            return worst;
        }
        let [to_b, to_c] = [b, c].map(|corner| f64::from(height(corner)) - f64::from(base));
        let across = ((to_b * f64::from(ac[1]) - to_c * f64::from(ab[1])) / area) as f32;
        let down = ((to_c * f64::from(ab[0]) - to_b * f64::from(ac[0])) / area) as f32;
        for y in a[1].min(b[1]).min(c[1])..=a[1].max(b[1]).max(c[1]) {
            let (left, right) = span_of_row(corners, y);
            let start = down * (y - a[1]) as f32;
            for x in left..=right {
                let cell = (y * columns + x) as usize;
                let error = (self.heights.values[cell] - base - (start + across * (x - a[0]) as f32)).abs();
                if error + self.urgency[cell] > worst.0 {
                    worst = (error + self.urgency[cell], [x, y]);
                }
            }
        }
        worst
    }
}

/// The first and last column of row `y` within a triangle.
fn span_of_row([a, b, c]: [Point; 3], y: i32) -> (i32, i32) {
    let (mut left, mut right) = (i32::MIN, i32::MAX);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        let (rise, reach) = (to[1] - from[1], (to[0] - from[0]) * (y - from[1]));
        match rise.signum() {
            1 => right = right.min(from[0] + reach.div_euclid(rise)),
            -1 => left = left.max(from[0] - reach.div_euclid(-rise)),
            _ => {}
        }
    }
    (left, right)
}

/// The urgency of a cell that has to be a vertex. In a random order, such cells halve their triangles.
fn must(cell: usize) -> f32 {
    1e38 * (2.0 + unit(hash(cell as u32)))
}

fn is_known(map: &Grid, [column, row]: [u32; 2]) -> bool {
    !map.at(column, row).is_nan()
}
