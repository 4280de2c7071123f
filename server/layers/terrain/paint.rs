//! The native twin of `surveyed_land` in `shaders/draw/terrain_paint.wgsl`.

use fearless_simd::{Level, dispatch};
use glam::{Vec3, vec3};

use crate::base::bounds::{at_least, rounded, saturate};
use crate::device::Texture;
use crate::formats::field::Ground;
use crate::render::{Canvas, Channels, Texels};

const FOAM: f32 = 0.6;

/// Paints the two halves of a survey at `size`, and covers the canvas with that.
pub fn cover(
    canvas: &mut Canvas,
    [shapes, covers]: &[Texture; 2],
    size: [u32; 2],
    sun: Vec3,
    is_desert: bool,
) {
    let Some((shapes, covers)) = canvas.fetch("shapes", shapes).zip(canvas.fetch("covers", covers)) else {
        return;
    };
    let halves = [&*shapes.lock(), &*covers.lock()];
    canvas.cover_with_painting(size, |first, pixels| {
        dispatch!(Level::new(), _simd => match is_desert {
            true => paint::<true>(halves, size, sun, first, pixels),
            false => paint::<false>(halves, size, sun, first, pixels),
        });
    });
}

#[inline(always)]
fn paint<const IS_DESERT: bool>(
    halves: [&Texels; 2],
    size: [u32; 2],
    sun: Vec3,
    first: usize,
    pixels: &mut [u32],
) {
    let [mut shapes, mut covers] = halves.map(|half| Channels::<4>::new(half, size, [1.0; 2]));
    let per_level_sun = sun.z.sqrt().recip();
    for (row, out) in (first..).zip(pixels.chunks_mut(size[0] as usize)) {
        let [across, down, hollow, altitude] = shapes.row(row).map(|plane| &plane[..out.len()]);
        let [running, under_sea, drained, fallen] = covers.row(row).map(|plane| &plane[..out.len()]);
        for column in 0..out.len() {
            let (x, y) = (across[column], down[column]);
            let normal = vec3(x, y, saturate(1.0 - x * x - y * y).sqrt());
            let ground = Ground {
                is_desert: IS_DESERT,
                altitude: altitude[column],
                steep: 1.0 - normal.z,
                hollow: hollow[column],
                facing_sun: at_least(normal.dot(sun), 0.0),
                running: running[column],
                under_sea: under_sea[column],
                drained: drained[column],
                fallen: fallen[column],
            };
            out[column] = lit(ground, per_level_sun);
        }
    }
}

#[inline(always)]
fn lit(ground: Ground, per_level_sun: f32) -> u32 {
    let direct = ground.facing_sun * (0.55 + 0.5 * ground.facing_sun) * per_level_sun;
    let sky = (1.0 - 0.4 * ground.steep) * (1.0 - 1.1 * ground.hollow);
    let light = vec3(1.0, 0.88, 0.70) * direct + vec3(0.17, 0.22, 0.34) * (sky * sky);
    let color = ground.watered(ground.land() * vec3(light.x.sqrt(), light.y.sqrt(), light.z.sqrt()), FOAM);
    let level = |part: f32| rounded(255.0 * saturate(part));
    level(color.x) | level(color.y) << 8 | level(color.z) << 16 | 0xff00_0000
}
