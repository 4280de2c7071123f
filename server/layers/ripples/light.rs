//! The native twin of `surface_by_spread` in `shaders/draw/ripples.wgsl`, which explains the formulas.
//!
//! Each loop runs over plain rows of one length and has no branches, so it is vectorised.

use fearless_simd::{Level, dispatch};
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::draw::RipplesParams;
use crate::device::Texture;
use crate::render::{Canvas, Stretcher, Texels, blend};

const SKY: [f32; 3] = [0.76, 0.93, 1.0];
const SUN: [f32; 3] = [1.0, 0.96, 0.84];
const SHADE: [f32; 3] = [0.42, 0.33, 0.25];
const EYE: [f32; 3] = [0.3, 0.77, 0.563];
const CLOUD_SLOPE: [f32; 2] = [-0.3, 0.95];
const CLOUD_EDGE: f32 = 0.05;
const SUN_SLOPE: [f32; 2] = [0.2, 0.26];
const SUN_SPREAD: f32 = 0.1;

pub fn draw(
    canvas: &mut Canvas,
    params: &RipplesParams,
    [optics, below, target]: [&Texture; 3],
    rows: [u32; 2],
) {
    let Some((optics, below)) = canvas.fetch("optics", optics).zip(canvas.fetch("below", below)) else {
        return;
    };
    let (optics, below) = (&*optics.lock(), &*below.lock());
    canvas.paint_rows(target, rows, |first, pixels| {
        dispatch!(Level::new(), _simd => paint(params, optics, below, first, pixels));
    });
}

#[inline(always)]
fn paint(params: &RipplesParams, optics: &Texels, below: &Texels, first: usize, pixels: &mut [u32]) {
    let ([width, _], frame) = (below.size, below.size.map(|side| side as u32));
    let mut stretcher = Stretcher::new(optics.size, frame, params.scene_in_grid.into());
    let (mut texels, mut here) = (vec![[0.0_f32; 4]; optics.size[0] + 1], vec![0.0; 3 * width]);
    let (mut places, mut taps) = (vec![0; 2 * width], vec![0; 2 * width]);
    for (row, out) in (first..).zip(pixels.chunks_mut(width)) {
        let ([upper, lower], share) = stretcher.around(
            row,
            #[inline(always)]
            |number, columns, widened| {
                let halves: &[f16] =
                    bytemuck::cast_slice(&optics.words[2 * number * optics.size[0]..][..2 * optics.size[0]]);
                halves.convert_to_f32_slice(texels[..optics.size[0]].as_flattened_mut());
                widen(&texels, columns, widened);
            },
        );
        for ((here, upper), lower) in here.iter_mut().zip(upper).zip(lower) {
            *here = upper + share * (lower - upper);
        }
        let planes = [&here[..width], &here[width..2 * width], &here[2 * width..]];
        refract(params, below, row, planes, &mut places, &mut taps, out);
        let [across, down, spreads] = planes.map(|plane| &plane[..out.len()]);
        for column in 0..out.len() {
            out[column] = shade(params, out[column], [across[column], down[column]], spreads[column]);
        }
    }
}

/// Makes three planes: the slopes across, the slopes down, and the spreads.
#[inline(always)]
fn widen(texels: &[[f32; 4]], columns: &[(u32, f32)], widened: &mut Vec<f32>) {
    widened.resize(3 * columns.len(), 0.0);
    let (across, rest) = widened.split_at_mut(columns.len());
    let (down, spreads) = rest.split_at_mut(columns.len());
    for (((&(left, share), across), down), spread) in columns.iter().zip(across).zip(down).zip(spreads) {
        let [left, right] = [texels[left as usize], texels[left as usize + 1]];
        let part = |part: usize| left[part] + share * (right[part] - left[part]);
        (*across, *down, *spread) = (part(0), part(1), part(2));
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

// These are one instruction each, where the standard ones take several. NaN gives the bound.

#[inline(always)]
fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}

#[inline(always)]
fn at_most(value: f32, most: f32) -> f32 {
    if value < most { value } else { most }
}

#[inline(always)]
fn within(value: f32, least: f32, most: f32) -> f32 {
    at_most(at_least(value, least), most)
}

/// For a value from 0 to 2²³.
#[inline(always)]
fn rounded(value: f32) -> u32 {
    (value + 8_388_608.0).to_bits() & 0x007f_ffff
}
