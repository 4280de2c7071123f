//! The native deep-water kernel. Its twin is `shaders/compute/deep.wgsl`.
//!
//! Each task takes a band of rows, and first copies the levels that its taps can reach, so they are in the cache.

use fearless_simd::{Level, dispatch};

use crate::base::budget::Lease;
use crate::compute::field::{PAD, RowsRef};
use crate::compute::kernels::deep::{Extent, FAR_TAPS, GAIN, NEAR_WEIGHT, REACH, taps};
use crate::compute::kernels::wave::{FLUSH_BELOW, HIGHEST, WaveParams, Waves};

/// Fewer cells than this are not worth waking a thread for.
const CELLS_PER_BAND: usize = 96 << 10;
/// The rows of levels that a task keeps: those within reach, rounded up.
const RING: usize = 32;

pub struct CpuDeep {
    pub extent: Extent,
    /// The version of the ground, and the taps that its land hides.
    hidden: Option<(u64, Option<Vec<u32>>)>,
    _lease: Lease,
}

/// What one substep reads.
struct Substep<'a> {
    extent: Extent,
    params: &'a WaveParams,
    heights: RowsRef<'a>,
    sponge: Option<RowsRef<'a>>,
    pressure: Option<RowsRef<'a>>,
    ground: Option<RowsRef<'a>>,
    hidden: Option<&'a [u32]>,
    keeps: &'a [Vec<f32>; 2],
    /// For each place beyond the ends of a row of levels, the one that stands in for it.
    beyond: &'a [(usize, usize)],
}

/// A row's number, and its previous heights: those within the grid, and those of the whole sponge.
type RowToUpdate<'a> = (usize, Option<&'a mut [f32]>, Option<&'a mut [f32]>);

impl CpuDeep {
    pub fn new(extent: Extent, waves: &Waves) -> Self {
        let cells: usize = extent.sides().iter().product();
        Self { extent, hidden: None, _lease: waves.height.workspace().account.record(4 * cells as u64) }
    }

    pub fn step(&mut self, waves: &mut Waves, params: &WaveParams, substeps: u64) {
        let (extent, has_ground) = (self.extent, waves.ground.even() != Some(1.0));
        if self.hidden.as_ref().is_none_or(|(version, _)| *version != waves.ground.version()) {
            let hidden = has_ground.then(|| extent.hidden_taps(waves.ground.grid())).flatten();
            self.hidden = Some((waves.ground.version(), hidden));
        }
        let (keeps, [columns, rows]) = ([0, 1].map(|axis| extent.keeps(axis, params)), extent.sides());
        let stand_in =
            |place: usize| Some((place, REACH + extent.folded(0, place as isize - REACH as isize)?));
        let beyond: Vec<_> =
            (0..REACH).chain(REACH + columns..2 * REACH + columns).filter_map(stand_in).collect();
        let bands = (columns * rows / CELLS_PER_BAND).clamp(1, rayon::current_num_threads());
        for _ in 0..substeps {
            let (sponge, mut sponge_before) = match &mut waves.sponge {
                Some([now, before]) => (Some(now.rows()), Some(before.rows_mut().padded_mut())),
                None => (None, None),
            };
            let substep = Substep {
                extent,
                params,
                heights: waves.height.rows(),
                sponge,
                pressure: (waves.pressure.even() != Some(0.0)).then(|| waves.pressure.rows()),
                ground: has_ground.then(|| waves.ground.rows()),
                hidden: self.hidden.as_ref().and_then(|(_, hidden)| hidden.as_deref()),
                keeps: &keeps,
                beyond: &beyond,
            };
            let mut before = waves.previous.rows_mut().padded_mut();
            let row = |row: usize| {
                let is_within = (extent.sponge()..rows - extent.sponge()).contains(&row);
                let within = is_within.then(|| before.next()).flatten();
                (row, within, sponge_before.as_mut().and_then(Iterator::next))
            };
            let mut all: Vec<RowToUpdate> = (0..rows).map(row).collect();
            let update = |band: &mut [RowToUpdate]| dispatch!(Level::new(), _simd => substep.update(band));
            let mut parts = all.chunks_mut(rows.div_ceil(bands));
            // This thread takes a band too, so it need not sleep and be woken.
            rayon::in_place_scope(|scope| {
                let own = parts.next();
                parts.for_each(|band| scope.spawn(|_| update(band)));
                own.map(update);
            });
            drop((all, before, sponge_before));
            waves.swap_moments();
        }
    }
}

impl Substep<'_> {
    #[inline(always)]
    fn update(&self, band: &mut [RowToUpdate]) {
        let (depth, columns, taps) = (self.extent.sponge(), self.extent.sides()[0], taps());
        let stride = columns + 2 * REACH;
        let (mut levels, mut pushes, mut factors) =
            (vec![0.0; RING * stride], vec![0.0; columns], vec![1.0; columns]);
        let start = |row: isize| row.rem_euclid(RING as isize) as usize * stride;
        let mut unfilled = band.first().map_or(0, |(row, ..)| *row as isize - REACH as isize);
        for (row, within, sponge) in band {
            while unfilled <= (*row + REACH) as isize {
                self.fill_levels(unfilled, &mut levels[start(unfilled)..][..stride]);
                unfilled += 1;
            }
            let shifted = |[right, down]: [isize; 2]| {
                &levels[start(*row as isize + down) + REACH.wrapping_add_signed(right)..]
            };
            let hidden = self.hidden.map(|hidden| &hidden[*row * columns..][..columns]);
            match hidden.filter(|hidden| hidden.iter().fold(0, |any, bits| any | bits) != 0) {
                Some(hidden) => add_up::<true>(shifted([0, 0]), &taps.map(shifted), hidden, &mut pushes),
                None => add_up::<false>(shifted([0, 0]), &taps.map(shifted), &[], &mut pushes),
            }
            let nearest = self.extent.nearest(1, *row);
            if let Some(ground) = self.ground.map(|ground| ground.row(nearest)) {
                factors[..depth].fill(ground[0]);
                factors[depth..columns - depth].copy_from_slice(ground);
                factors[columns - depth..].fill(ground[ground.len() - 1]);
            }
            if let Some(within) = within {
                self.move_on(*row, depth, self.heights.row(nearest), &mut within[PAD..], &pushes, &factors);
            }
            if let Some((now, before)) = self.sponge.zip(sponge.as_mut()) {
                let left = if within.is_some() { depth } else { columns - depth };
                for part in [0..left, columns - depth..columns] {
                    let (first, heights) = (part.start, &now.row(*row)[part]);
                    self.move_on(*row, first, heights, &mut before[PAD + first..], &pushes, &factors);
                }
            }
        }
    }

    /// The heights plus the pressure of a row, which may lie beyond the extent, with [`REACH`] more on each side.
    #[inline(always)]
    fn fill_levels(&self, row: isize, out: &mut [f32]) {
        let Some(row) = self.extent.folded(1, row) else { return out.fill(0.0) };
        let (depth, columns, nearest) =
            (self.extent.sponge(), self.extent.sides()[0], self.extent.nearest(1, row));
        let (within, is_in_grid) = (&mut out[REACH..][..columns], nearest + depth == row);
        if let Some(sponge) = self.sponge.map(|sponge| sponge.row(row)) {
            let left = if is_in_grid { depth } else { columns - depth };
            within[..left].copy_from_slice(&sponge[..left]);
            within[columns - depth..].copy_from_slice(&sponge[columns - depth..]);
        }
        if is_in_grid {
            within[depth..columns - depth].copy_from_slice(self.heights.row(nearest));
        }
        if let Some(pressure) = self.pressure.map(|pressure| pressure.row(nearest)) {
            within[depth..].iter_mut().zip(pressure).for_each(|(level, pressure)| *level += pressure);
            for column in (0..depth).chain(columns - depth..columns) {
                within[column] += pressure[self.extent.nearest(0, column)];
            }
        }
        self.beyond.iter().for_each(|&(place, stand_in)| out[place] = out[stand_in]);
    }

    /// Turns the previous heights of the cells from column `first` on into the next.
    #[inline(always)]
    fn move_on(
        &self,
        row: usize,
        first: usize,
        heights: &[f32],
        out: &mut [f32],
        pushes: &[f32],
        factors: &[f32],
    ) {
        let (keep, pull) = (self.params.keep * self.keeps[1][row], self.params.pull * GAIN);
        let length = heights.len();
        let (out, keeps) = (&mut out[..length], &self.keeps[0][first..][..length]);
        let (pushes, factors) = (&pushes[first..][..length], &factors[first..][..length]);
        for column in 0..length {
            let (height, factor) = (heights[column], factors[column]);
            let next =
                height + (keep * keeps[column] * (height - out[column]) + pull * factor * pushes[column]);
            let is_dry = (factor < 0.0) | (next.abs() < FLUSH_BELOW);
            out[column] = if is_dry { 0.0 } else { next.clamp(-HIGHEST, HIGHEST) };
        }
    }
}

/// `Σ weight·(u[tap] − u)` along a row, given the levels there and at each tap.
#[inline(always)]
fn add_up<const HIDES: bool>(here: &[f32], taps: &[&[f32]; 28], hidden: &[u32], out: &mut [f32]) {
    add_taps::<HIDES, 0, 4>(here, taps, hidden, NEAR_WEIGHT, out);
    add_taps::<HIDES, 4, 8>(here, taps, hidden, FAR_TAPS[0].1, out);
    add_taps::<HIDES, 12, 8>(here, taps, hidden, FAR_TAPS[1].1, out);
    add_taps::<HIDES, 20, 8>(here, taps, hidden, FAR_TAPS[2].1, out);
}

/// Slices of one length leave the loop no checks, so it is vectorised. Sums in pairs keep a level surface level.
#[inline(always)]
fn add_taps<const HIDES: bool, const FIRST: usize, const COUNT: usize>(
    here: &[f32],
    taps: &[&[f32]; 28],
    hidden: &[u32],
    weight: f32,
    out: &mut [f32],
) {
    let length = out.len();
    let row = |tap: usize| &taps[FIRST + tap % COUNT][..length];
    let rows = [row(0), row(1), row(2), row(3), row(4), row(5), row(6), row(7)];
    let (here, hidden) = (&here[..length], if HIDES { &hidden[..length] } else { hidden });
    for column in 0..length {
        let seen = |tap: usize| {
            let level = rows[tap][column];
            if HIDES && hidden[column] & (1 << (FIRST + tap)) != 0 { 0.0 } else { level }
        };
        let mut sum = (seen(0) + seen(1)) + (seen(2) + seen(3));
        if COUNT == 8 {
            sum += (seen(4) + seen(5)) + (seen(6) + seen(7));
        }
        let push = weight * (sum - COUNT as f32 * here[column]);
        out[column] = if FIRST == 0 { push } else { out[column] + push };
    }
}
