//! Loads and stores a tile: a run of cells that is `N` vectors long.

use fearless_simd::prelude::*;

use super::tape::{At, Number, Source};
use crate::compute::kernels::formula::{GREATEST, LEAST};

/// A loop over the `N` vectors of a tile, written out. The compiler may leave a real one rolled, and
/// then keeps the accumulator in memory, which halves the speed.
macro_rules! each_vector {
    ($index:ident => $work:expr) => {
        each_vector!($index => $work; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($index:ident => $work:expr; $($each:literal)*) => {{
        $(if const { $each < N } {
            let $index: usize = $each;
            $work;
        })*
    }};
}
pub(super) use each_vector;

/// Where a place's tile is in the arena, as the tiles move along a row.
#[derive(Clone, Copy)]
pub struct Address {
    first: u32,
    column_mask: u32,
}

impl Address {
    pub fn along(first: usize) -> Self {
        Self { first: first as u32, column_mask: u32::MAX }
    }

    pub fn fixed(first: usize) -> Self {
        Self { first: first as u32, column_mask: 0 }
    }
}

/// What instructions read and write, at a tile of `N` vectors.
pub struct Memory<'a, S, const N: usize> {
    pub simd: S,
    pub arena: &'a mut [f32],
    pub addresses: &'a [Address],
    pub numbers: &'a [f32],
    pub column: u32,
}

impl<S: Simd, const N: usize> Memory<'_, S, N> {
    pub const WIDTH: usize = N * S::f32s::LEN;

    #[inline(always)]
    fn first(&self, at: At) -> usize {
        let Address { first, column_mask } = self.addresses[at as usize];
        (first + (self.column & column_mask)) as usize
    }

    #[inline(always)]
    pub fn cells(&mut self, at: At) -> &mut [f32] {
        let first = self.first(at);
        &mut self.arena[first..first + Self::WIDTH]
    }

    #[inline(always)]
    pub fn splat(&self, number: Number) -> S::f32s {
        S::f32s::splat(self.simd, self.numbers[number.0 as usize])
    }

    #[inline(always)]
    pub fn tile(&mut self, source: Source) -> [S::f32s; N] {
        match source {
            Source::Number(number) => [self.splat(number); N],
            Source::Tile(at) => {
                let (simd, cells) = (self.simd, self.cells(at));
                let mut tile = [S::f32s::splat(simd, 0.0); N];
                each_vector!(index => tile[index] = vector(simd, cells, index));
                tile
            }
        }
    }

    /// Sets each vector of a tile to what `update` makes of it, the cells, and their Laplacian.
    #[inline(always)]
    pub fn laplace(
        &self,
        [above, here, below]: [At; 3],
        tile: &mut [S::f32s; N],
        update: impl Fn(S::f32s, S::f32s, S::f32s) -> S::f32s,
    ) {
        let (simd, lanes) = (self.simd, S::f32s::LEN);
        let (above, first, below) = (self.first(above), self.first(here) - lanes, self.first(below));
        let (above, below) =
            (&self.arena[above..above + Self::WIDTH], &self.arena[below..below + Self::WIDTH]);
        let row = &self.arena[first..first + Self::WIDTH + 2 * lanes];
        each_vector!(index => {
            let here = vector(simd, row, index + 1);
            let beside = if lanes == 16 {
                // Any other load would straddle two cache lines, and count twice.
                vector(simd, row, index).slide::<15>(here) + here.slide::<1>(vector(simd, row, index + 2))
            } else {
                vector(simd, &row[lanes - 1..], index) + vector(simd, &row[lanes + 1..], index)
            };
            let around = beside + (vector(simd, above, index) + vector(simd, below, index));
            // The product is exact, so it makes no difference whether this is fused.
            let laplace = here.mul_add(-4.0, around);
            tile[index] = update(tile[index], here, laplace);
        });
    }
}

#[inline(always)]
pub fn vector<S: Simd>(simd: S, cells: &[f32], index: usize) -> S::f32s {
    S::f32s::from_slice(simd, &cells[index * S::f32s::LEN..(index + 1) * S::f32s::LEN])
}

#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S, Element = f32>, const N: usize>(tile: &[V; N], cells: &mut [f32]) {
    each_vector!(index => {
        tile[index].store_slice(&mut cells[index * V::LEN..(index + 1) * V::LEN]);
    });
}

/// Stores a guarded output, of which the first `count` cells are on the grid. Says whether any overflowed.
#[inline(always)]
pub fn settle<S: Simd, const N: usize>(
    simd: S,
    tile: &[S::f32s; N],
    cells: &mut [f32],
    count: usize,
) -> bool {
    let (zero, lanes) = (S::f32s::splat(simd, 0.0), S::f32s::LEN);
    // As whole numbers, the bits of sizes are in their order, with NaN above them all.
    let mut greatest = S::i32s::splat(simd, 0);
    each_vector!(index => {
        let size = tile[index].abs().bitcast::<S::i32s>();
        size.simd_gt(LEAST.to_bits() as i32 - 1)
            .select(tile[index], zero)
            .store_slice(&mut cells[index * lanes..(index + 1) * lanes]);
        greatest = greatest.max(size);
    });
    if greatest.simd_gt(GREATEST.to_bits() as i32).all_false() {
        return false;
    }
    store(tile, cells);
    mend(cells, count)
}

#[cold]
fn mend(cells: &mut [f32], count: usize) -> bool {
    let (on_grid, beyond) = cells.split_at_mut(count.min(cells.len()));
    beyond.fill(0.0);
    on_grid.iter_mut().fold(false, |has_overflowed, cell| {
        let mended = if cell.is_nan() { 0.0 } else { cell.clamp(-GREATEST, GREATEST) };
        let has_overflowed = has_overflowed | (*cell != mended);
        *cell = if mended.abs() < LEAST { 0.0 } else { mended };
        has_overflowed
    })
}
