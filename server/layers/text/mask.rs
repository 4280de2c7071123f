//! Makes a texture of where a text's letters, or their shadow, fall on a target.

use glam::{DAffine2, DVec2, UVec2};
use wgpu::{BufferUsages, TextureFormat};

use super::coverage::Coverage;
use super::outlines::{self, Work};
use super::typeset::Typeset;
use crate::base::{Grid, Result, budget, limits};
use crate::device::{Buffer, Recorder, Texture};

/// A shadow's texels are so large that its blur has at most this standard deviation in them.
const WIDEST_BLUR: f64 = 3.0;
/// The rows of texels in each rectangle that is drawn.
const BAND_ROWS: usize = 16;
/// A texture's sides are multiples of this, so that text which moves finds one in the pool.
const SIZE_STEP: u32 = 32;

#[derive(Clone)]
pub struct Mask {
    pub texture: Texture,
    /// The texture's left, top, width and height on the target, in pixels.
    pub placed: [f32; 4],
    /// Rectangles round all that is not empty: left, top, right and bottom, in pixels of the target.
    pub bands: Buffer,
    pub band_count: u32,
    /// The pixels in them.
    pub pixels: u64,
}

impl Mask {
    /// `transform` takes ems to pixels of the target, and `blur` is a standard deviation in those.
    /// It gives `None` if nothing shows.
    pub fn new(
        recorder: &Recorder,
        typeset: &Typeset,
        transform: DAffine2,
        blur: f64,
        target: [u32; 2],
    ) -> Result<Option<Self>> {
        let texel = (blur / WIDEST_BLUR).max(1.0);
        let (transform, blur) = (DAffine2::from_scale(DVec2::splat(1.0 / texel)) * transform, blur / texel);
        let (target, reach, mut work) =
            (UVec2::from(target).as_dvec2(), (3.0 * blur).ceil(), Work::default());
        // Ink beyond the target's border still blurs onto it.
        let margin = if blur > 0.0 { reach + 1.0 } else { 0.0 };
        let window = [DVec2::splat(-margin), (target / texel).ceil() + margin];
        let shows = |[least, most]: [DVec2; 2]| most.cmpgt(window[0]).all() && least.cmplt(window[1]).all();

        let mut ink = outlines::bounds(&[]);
        outlines::walk(typeset, transform, &mut work, |curves, _| {
            let bounds = outlines::bounds(curves);
            if shows(bounds) {
                ink = [ink[0].min(bounds[0]), ink[1].max(bounds[1])];
            }
            Ok(())
        })?;
        let corner = (ink[0] - margin).floor().max(window[0]);
        let size = ((ink[1] + margin).ceil().min(window[1]) - corner).as_uvec2().to_array();
        if size.contains(&0) {
            return Ok(None);
        }

        // The coverage as floats, once more while it is blurred, and as bytes.
        let bytes_per_texel = if blur > 0.0 { 9 } else { 5 };
        let _lease = budget::reserve(bytes_per_texel * Grid::cells(size) as u64, "text of that size")?;
        let [width, height] = size.map(|side| side as usize);
        let mut coverage = Coverage::new([width, height]);
        outlines::walk(typeset, transform, &mut work, |curves, work| {
            let mut shown = curves.iter().take(if shows(outlines::bounds(curves)) { usize::MAX } else { 0 });
            shown.try_for_each(|curve| work.add(coverage.add(curve.map(|point| point - corner))))
        })?;
        let mut shares = coverage.finish();
        if blur > 0.0 {
            soften(&mut shares, width, blur as f32, reach as usize);
        }
        let levels: Vec<u8> = shares.iter().map(|share| (255.0 * share + 0.5) as u8).collect();

        let on_target = |texels: [usize; 2], bleed: f64| {
            let at = corner + DVec2::from(texels.map(|count| count as f64)) + bleed;
            (at * texel).clamp(DVec2::ZERO, target).round().as_vec2()
        };
        // Filtering carries a large texel half way into its neighbours.
        let bleed = if texel > 1.0 { 0.5 } else { 0.0 };
        let bands: Vec<[f32; 4]> = bands(&levels, width)
            .map(|[left, top, right, bottom]| {
                let across = [on_target([left, 0], -bleed).x, on_target([right, 0], bleed).x];
                [across[0], on_target([0, top], 0.0).y, across[1], on_target([0, bottom], 0.0).y]
            })
            .collect();
        if bands.is_empty() {
            return Ok(None);
        }
        let texture = upload(recorder, &levels, size);
        let (origin, extent) = (corner * texel, UVec2::from(texture.size()).as_dvec2() * texel);
        Ok(Some(Self {
            texture,
            placed: [origin.x, origin.y, extent.x, extent.y].map(|length| length as f32),
            band_count: bands.len() as u32,
            pixels: bands.iter().map(|band| ((band[2] - band[0]) * (band[3] - band[1])) as u64).sum(),
            bands: recorder.list("text bands", &bands, BufferUsages::VERTEX),
        }))
    }
}

/// A Gaussian blur that is cut off `reach` texels away.
fn soften(shares: &mut [f32], width: usize, deviation: f32, reach: usize) {
    let weight = |distance: usize| (-0.5 * (distance as f32 / deviation.max(1e-3)).powi(2)).exp();
    let total = 2.0 * (0..=reach).map(weight).sum::<f32>() - 1.0;
    let blur = |from: &[f32], to: &mut [f32], stride: usize| {
        to.iter_mut().zip(from).for_each(|(to, from)| *to = from / total);
        for distance in (1..=reach).take_while(|distance| distance * stride < from.len()) {
            let (share, offset) = (weight(distance) / total, distance * stride);
            to.iter_mut().zip(&from[offset..]).for_each(|(to, from)| *to += share * from);
            to[offset..].iter_mut().zip(from).for_each(|(to, from)| *to += share * from);
        }
    };
    let mut across = vec![0.0; shares.len()];
    shares.chunks(width).zip(across.chunks_mut(width)).for_each(|(from, to)| blur(from, to, 1));
    blur(&across, shares, width);
}

/// The left, top, right and bottom of what is not empty in each band of rows.
fn bands(levels: &[u8], width: usize) -> impl Iterator<Item = [usize; 4]> {
    levels.chunks(width * BAND_ROWS).enumerate().filter_map(move |(index, band)| {
        let rows = || band.chunks(width);
        let left = rows().filter_map(|row| row.iter().position(|&level| level > 0)).min()?;
        let right = rows().filter_map(|row| row.iter().rposition(|&level| level > 0)).max()? + 1;
        Some([left, index * BAND_ROWS, right, index * BAND_ROWS + rows().len()])
    })
}

fn upload(recorder: &Recorder, levels: &[u8], size: [u32; 2]) -> Texture {
    let padded = size.map(|side| side.next_multiple_of(SIZE_STEP).min(limits().side.max(side)));
    let texture = recorder.texture("text", padded, TextureFormat::R8Unorm);
    let (mut rows, mut row) = (levels.chunks(size[0] as usize), Vec::new());
    recorder.write_rows(&texture, 0, padded[1] as usize, |_, mut out| {
        row.clear();
        row.extend(rows.next().unwrap_or_default());
        row.resize(padded[0] as usize, 0);
        out.copy_from_slice(&row);
    });
    texture
}
