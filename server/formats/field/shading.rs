//! Pictures of a map's slopes: normal maps and hillshades.

use glam::DVec3;
use rayon::prelude::*;

use crate::base::Grid;

/// 8-bit RGB in tangent space: red is east, blue is up, and green is north unless `green_is_down`.
pub fn normal_map(grid: &Grid, cell_size: Option<[f64; 2]>, green_is_down: bool) -> Vec<u8> {
    let axes = DVec3::new(1.0, if green_is_down { -1.0 } else { 1.0 }, 1.0);
    shade(grid, cell_size, |normal| {
        (normal.unwrap_or(DVec3::Z) * axes).to_array().map(|part| byte(0.5 + 0.5 * part))
    })
}

/// 8-bit grey, lit from the north-west and 45° up, as maps are. No data is black.
pub fn hillshade(grid: &Grid, cell_size: Option<[f64; 2]>) -> Vec<u8> {
    let sun = DVec3::new(-0.5, 0.5, std::f64::consts::FRAC_1_SQRT_2);
    shade(grid, cell_size, |normal| [normal.map_or(0, |normal| byte(normal.dot(sun)))])
}

fn byte(fraction: f64) -> u8 {
    (fraction * 255.0 + 0.5) as u8
}

fn shade<const N: usize>(
    grid: &Grid,
    cell_size: Option<[f64; 2]>,
    pixel: impl Fn(Option<DVec3>) -> [u8; N] + Sync,
) -> Vec<u8> {
    let [across, down] = cell_size.unwrap_or_else(|| [assumed_cell_size(grid); 2]);
    let [columns, rows] = grid.size;
    let height = |column: u32, row: u32| {
        (column < columns && row < rows)
            .then(|| f64::from(grid.at(column, row)))
            .filter(|height| !height.is_nan())
    };
    let normal = |column: u32, row: u32| {
        let here = height(column, row)?;
        let east = slope(height(column.wrapping_sub(1), row), here, height(column + 1, row)) / across;
        let south = slope(height(column, row.wrapping_sub(1)), here, height(column, row + 1)) / down;
        Some(DVec3::new(-east, south, 1.0).normalize_or(DVec3::Z))
    };
    let cells = (0..columns * rows).into_par_iter();
    cells.map(|index| pixel(normal(index % columns, index / columns))).collect::<Vec<_>>().into_flattened()
}

/// The rise per cell, one-sided at an edge or a void.
fn slope(before: Option<f64>, here: f64, after: Option<f64>) -> f64 {
    let span = if before.is_some() && after.is_some() { 2.0 } else { 1.0 };
    (after.unwrap_or(here) - before.unwrap_or(here)) / span
}

/// As for terrain: such that the relief is a sixth of the map's width.
fn assumed_cell_size(grid: &Grid) -> f64 {
    let [min, max] = grid.range().unwrap_or_default().map(f64::from);
    if max > min { 6.0 * (max - min) / f64::from(grid.size[0]) } else { 1.0 }
}
