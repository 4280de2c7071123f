//! The native flow kernel. Its twin is `shaders/compute/flow.wgsl`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::cells::{At, rows_per_task};
use super::masks::Masks;
use crate::base::Grid;
use crate::compute::kernels::flow::FlowParams;
use crate::compute::network::{AROUND, Network, STAY};

/// The heights after one pass, and its flow.
pub fn flow(params: &FlowParams, heights: &Grid, masks: Option<Masks>, wraps: bool) -> [Grid; 2] {
    let (columns, level) = (heights.columns(), Level::new());
    let mut directions = vec![0; heights.values.len()];
    let rows = directions.par_chunks_mut(columns).enumerate().with_min_len(rows_per_task(columns));
    rows.for_each(
        |(row, directions)| dispatch!(level, simd => lowest_neighbours(simd, heights, row, wraps, directions)),
    );
    let (mut counts, _) = Network::new(columns, directions, wraps).accumulate();

    let mut lowered = vec![0.0; counts.len()];
    let rows = lowered
        .par_chunks_mut(columns)
        .zip(counts.par_chunks_mut(columns))
        .zip(heights.values.par_chunks(columns));
    rows.enumerate().with_min_len(rows_per_task(columns)).for_each(|(row, ((cuts, counts), heights))| {
        for (cut, count) in cuts.iter_mut().zip(counts) {
            let flow = *count as i32 as f32;
            (*cut, *count) = ((params.delta * flow).min(params.max_depth), flow.to_bits());
        }
        for mask in masks.into_iter().flat_map(|masks| [masks.protect, masks.hardness]) {
            let values = &mask.values[row * columns..];
            cuts.iter_mut().zip(values).for_each(|(cut, &value)| *cut *= mask.share(value));
        }
        cuts.iter_mut().zip(heights).for_each(|(cut, height)| *cut = height - *cut);
    });
    [lowered, bytemuck::cast_vec(counts)].map(|values| Grid::new(heights.size, values))
}

#[inline(always)]
fn lowest_neighbours<S: Simd>(simd: S, heights: &Grid, row: usize, wraps: bool, directions: &mut [u8]) {
    for (index, directions) in directions.chunks_mut(S::f32s::LEN).enumerate() {
        let at = At {
            simd,
            column: index * S::f32s::LEN,
            row,
            columns: heights.columns(),
            rows: heights.rows(),
            is_inside: false,
            wraps,
        };
        let (mut lowest, mut chosen) =
            (at.load(&heights.values, [0, 0], f32::NAN), S::u32s::splat(simd, STAY.into()));
        for (way, offset) in AROUND.into_iter().enumerate() {
            let there = at.load(&heights.values, offset, f32::NAN);
            let lower = there.simd_lt(lowest);
            lowest = lower.select(there, lowest);
            chosen = lower.select(S::u32s::splat(simd, way as u32), chosen);
        }
        for (direction, &way) in directions.iter_mut().zip(chosen.as_slice()) {
            *direction = way as u8;
        }
    }
}
