//! Pictures of a map's slopes: normal maps and hillshades.

use glam::DVec3;

use crate::base::Slopes;

/// 8-bit RGB in tangent space: red is east, blue is up, and green is north unless `green_is_down`.
pub fn normal_color(slopes: &Slopes, cell: [u32; 2], green_is_down: bool) -> [u8; 3] {
    let axes = DVec3::new(1.0, if green_is_down { -1.0 } else { 1.0 }, 1.0);
    (normal(slopes, cell).unwrap_or(DVec3::Z) * axes).to_array().map(|part| byte(0.5 + 0.5 * part))
}

/// 8-bit grey, lit from the north-west and 45° up, as maps are. No data is black.
pub fn hillshade(slopes: &Slopes, cell: [u32; 2]) -> u8 {
    let sun = DVec3::new(-0.5, 0.5, std::f64::consts::FRAC_1_SQRT_2);
    normal(slopes, cell).map_or(0, |normal| byte(normal.dot(sun)))
}

/// East, north and up.
pub fn normal(slopes: &Slopes, cell: [u32; 2]) -> Option<DVec3> {
    slopes.gradient(cell).map(|[east, south]| DVec3::new(-east, south, 1.0).normalize_or(DVec3::Z))
}

fn byte(fraction: f64) -> u8 {
    (fraction * 255.0 + 0.5) as u8
}
