//! Brings a picture's colours to sRGB, as a browser does.

use std::io::Cursor;

use image::RgbaImage;
use moxcms::{ColorProfile, DataColorSpace, Layout, TransformOptions, curve_from_gamma};

/// A gamma this near to 1/2.2 is how old programs said sRGB.
const SRGB_GAMMA: (f32, f32) = (0.45455, 0.01);

/// The colour space that a file states, going by its ICC profile, or else by a PNG's gamma.
pub fn stated(file: &[u8], icc: Option<Vec<u8>>) -> Option<ColorProfile> {
    icc.and_then(|icc| ColorProfile::new_from_slice(&icc).ok()).or_else(|| {
        let reader = png::Decoder::new(Cursor::new(file)).read_info().ok()?;
        let gamma = reader.info().gama_chunk.filter(|_| reader.info().srgb.is_none())?.into_value();
        let curve = (gamma > 0.05 && (gamma - SRGB_GAMMA.0).abs() > SRGB_GAMMA.1)
            .then(|| curve_from_gamma(gamma.recip()))?;
        let mut profile = ColorProfile::new_srgb();
        (profile.red_trc, profile.green_trc, profile.blue_trc, profile.cicp) =
            (Some(curve.clone()), Some(curve.clone()), Some(curve), None);
        Some(profile)
    })
}

/// Says whether that has changed anything. A profile that does not fit the pixels is ignored, as browsers do.
pub fn convert(pixels: &mut RgbaImage, profile: &ColorProfile) -> bool {
    let is_grey = profile.color_space == DataColorSpace::Gray;
    let layout = if is_grey { Layout::GrayAlpha } else { Layout::Rgba };
    let transform = profile.create_transform_8bit(
        layout,
        &ColorProfile::new_srgb(),
        Layout::Rgba,
        TransformOptions::default(),
    );
    let Some(transform) = transform.ok().filter(|_| is_grey || profile.color_space == DataColorSpace::Rgb)
    else {
        return false;
    };
    let convert_run = |run: &mut [u8]| {
        let source: Vec<u8> = if is_grey {
            run.chunks(4).flat_map(|pixel| [pixel[0], pixel[3]]).collect()
        } else {
            run.to_vec()
        };
        transform.transform(&source, run).is_ok()
    };
    // Most profiles are sRGB by another name, and those pictures must keep their exact values.
    let samples: Vec<u8> = (0..=255)
        .step_by(5)
        .flat_map(|level| {
            let colors = if is_grey {
                [[level; 3]; 3]
            } else {
                [[level; 3], [level, 128, 255 - level], [128, level, 64]]
            };
            colors.into_iter().flat_map(|[red, green, blue]| [red, green, blue, 255])
        })
        .collect();
    let mut converted = samples.clone();
    convert_run(&mut converted)
        && samples.iter().zip(&converted).any(|(before, after)| before.abs_diff(*after) > 1)
        && pixels.chunks_mut(1 << 16).all(convert_run)
}
