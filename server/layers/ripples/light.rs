//! The native twin of `surface_by_spread` in `shaders/draw/ripples.wgsl`, which explains the formulas.
//!
//! Each loop runs over plain rows of one length and has no branches, so it is vectorised.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::draw::RipplesParams;
use crate::base::bounds::{at_least, at_most, rounded, within};
use crate::device::Texture;
use crate::render::{Canvas, Channels, Texels, blend};

const SKY: [f32; 3] = [0.76, 0.93, 1.0];
const SUN: [f32; 3] = [1.0, 0.96, 0.84];
const SHADE: [f32; 3] = [0.42, 0.33, 0.25];
const EYE: [f32; 3] = [0.3, 0.77, 0.563];
const CLOUD_SLOPE: [f32; 2] = [-0.3, 0.95];
const CLOUD_EDGE: f32 = 0.05;
const SUN_SLOPE: [f32; 2] = [0.2, 0.26];
const SUN_SPREAD: f32 = 0.1;

/// Only the `wet` rows, from the first to before the last, differ from what is below.
pub fn draw(canvas: &mut Canvas, params: &RipplesParams, [optics, below]: [&Texture; 2], wet: [u32; 2]) {
    let Some((optics, below)) = canvas.fetch("optics", optics).zip(canvas.fetch("below", below)) else {
        return;
    };
    let (optics, below, wet) = (&*optics.lock(), &*below.lock(), wet[0] as usize..wet[1] as usize);
    canvas.paint_rows(|first, pixels| {
        dispatch!(Level::new(), _simd => paint(params, optics, below, &wet, first, pixels));
    });
}

#[inline(always)]
fn paint(
    params: &RipplesParams,
    optics: &Texels,
    below: &Texels,
    wet: &Range<usize>,
    first: usize,
    pixels: &mut [u32],
) {
    let ([width, _], frame) = (below.size, below.size.map(|side| side as u32));
    let mut optics = Channels::new(optics, frame, params.scene_in_grid.into());
    let (mut places, mut taps) = (vec![0; 2 * width], vec![0; 2 * width]);
    for (row, out) in (first..).zip(pixels.chunks_mut(width)) {
        if !wet.contains(&row) {
            out.copy_from_slice(&below.words[row * width..][..width]);
            continue;
        }
        let planes = optics.row(row);
        refract(params, below, row, planes, &mut places, &mut taps, out);
        let [across, down, spreads] = planes.map(|plane| &plane[..out.len()]);
        for column in 0..out.len() {
            out[column] = shade(params, out[column], [across[column], down[column]], spreads[column]);
        }
    }
}

/// Fills `out` with the floor that is seen along a row. `places` and `taps` are room to work in.
#[inline(always)]
fn refract(
    params: &RipplesParams,
    below: &Texels,
    row: usize,
    [across, down, _]: [&[f32]; 3],
    places: &mut [u32],
    taps: &mut [u64],
    out: &mut [u32],
) {
    let (width, [wide, tall]) = (out.len(), below.size.map(|side| side as f32));
    let ((starts, shares), (upper, lower)) = (places.split_at_mut(width), taps.split_at_mut(width));
    let (across, down, shares, lower) =
        (&across[..width], &down[..width], &mut shares[..width], &mut lower[..width]);
    for column in 0..width {
        let x = column as i32 as f32 + across[column] * params.shift_in_scene.x * wide;
        let y = row as f32 + down[column] * params.shift_in_scene.y * tall;
        let (x, y) =
            (rounded(256.0 * within(x, 0.0, wide - 1.0)), rounded(256.0 * within(y, 0.0, tall - 1.0)));
        starts[column] = (y >> 8).wrapping_mul(width as u32).wrapping_add(x >> 8);
        shares[column] = (x & 255) | (y & 255) << 8;
    }
    for column in 0..width {
        let pair =
            |start: usize| bytemuck::pod_read_unaligned(bytemuck::cast_slice(&below.words[start..start + 2]));
        (upper[column], lower[column]) =
            (pair(starts[column] as usize), pair(starts[column] as usize + width));
    }
    let [upper, lower] = [upper, lower].map(|pairs| &bytemuck::cast_slice::<u64, [u32; 2]>(pairs)[..width]);
    for column in 0..width {
        let along = |[left, right]: [u32; 2]| blend(left, right, shares[column] & 255);
        out[column] = blend(along(upper[column]), along(lower[column]), shares[column] >> 8);
    }
}

#[inline(always)]
fn shade(params: &RipplesParams, floor: u32, [x, y]: [f32; 2], spread: f32) -> u32 {
    let area = at_least(1.0 + spread, at_most(-0.7 * (1.0 + spread), 0.3));
    let extra = 1.0 / (area * area + params.narrowest * params.narrowest * (1.0 - area * area)).sqrt() - 1.0;
    let (gain, loss) = (at_least(extra, 0.0) * (1.0 - 0.1 * extra), at_most(extra, 0.0));

    let facing = (EYE[2] - (x * EYE[0] + y * EYE[1])) * (1.0 - 0.4 * (x * x + y * y));
    let cloud = within((x * CLOUD_SLOPE[0] + y * CLOUD_SLOPE[1] - CLOUD_EDGE) * 14.0, 0.0, 1.0);
    let sheen = within(
        params.reflection * (fresnel(facing) * (1.8 + 1.5 * cloud) - fresnel(EYE[2]) * 1.8),
        -0.2,
        1.5,
    );
    let mirrored = sheen * (1.0 - sheen * (1.0 / 3.0));

    let (across, down) = ((x - SUN_SLOPE[0]) * (1.0 / SUN_SPREAD), (y - SUN_SLOPE[1]) * (1.0 / SUN_SPREAD));
    // A floor on it keeps its powers from becoming slow denormal numbers.
    let near = at_least(1.0 - (across * across + down * down), 0.01);
    let halo = (near * near) * (near * near);
    let glint = params.glint * (0.2 * halo + 1.4 * (halo * halo) * (halo * halo));

    let alpha = (floor >> 24) as i32 as f32;
    let channel = |index: usize| {
        let own = (floor >> (8 * index) & 255) as i32 as f32;
        let added = gain * SUN[index] * (alpha - own) * (0.1 + 0.55 / 255.0 * own);
        let lit = own * (1.0 + SHADE[index] * loss) + added;
        let seen = lit + mirrored * (SKY[index] * alpha - lit) + SUN[index] * (alpha * glint);
        rounded(within(seen, 0.0, alpha)) << (8 * index)
    };
    channel(0) | channel(1) | channel(2) | floor & 0xff00_0000
}

#[inline(always)]
fn fresnel(cosine: f32) -> f32 {
    let square = (1.0 - cosine) * (1.0 - cosine);
    0.02 + 0.98 * square * square * (1.0 - cosine)
}
