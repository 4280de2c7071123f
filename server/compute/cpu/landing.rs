//! The native landing kernels. Their twins are `shaders/compute/rings.wgsl` and `shower.wgsl`.

use std::collections::BTreeMap;

use super::{land, surface};
use crate::base::Grid;
use crate::compute::Field;
use crate::compute::kernels::land::Heap;
use crate::compute::kernels::landing::{
    COVER_PER_MASS, DEEPEST_COVER, HULL, Landing, Rings, SNOW_COVER, THINNEST_COVER,
};
use crate::compute::kernels::stamp::StampParams;
use crate::compute::kernels::wave::Waves;
use crate::render::HeightView;

pub fn rings(waves: &mut Waves, landings: &[Landing], rings: Rings) {
    let stamps = landings.iter().filter(|landing| !landing.is_snow()).filter_map(|drop| {
        let (size, ponds) = (waves.height.size(), waves.pond_numbers());
        if drop.state == HULL {
            return StampParams::in_pond(size, ponds, rings.centre(drop), drop.mark.into(), drop.mass.into());
        }
        let (centre, reach, depth) = rings.of(drop);
        StampParams::balanced(size, ponds, centre, reach, depth)
    });
    let stamps: Vec<_> = stamps.collect();
    surface::stamp(waves, &stamps);
}

/// Adds `depth` times each drop's mass to the cell of `ground` that it is seen on.
pub fn rain(water: &mut Field, landings: &[Landing], view: &HeightView, ground: &Grid, depth: f32) {
    let mut sums = BTreeMap::new();
    for (cell, mass) in hits(landings, false, view, ground).filter(|&([x, y], _)| !ground.at(x, y).is_nan()) {
        *sums.entry(cell).or_insert(0.0) += mass * depth;
    }
    if !sums.is_empty() {
        land::heap(water, &sums.into_iter().map(|(cell, amount)| Heap { cell, amount }).collect::<Vec<_>>());
    }
}

/// Spreads each flake over the nine cells of the cover around it.
pub fn snow(cover: &mut Field, landings: &[Landing], view: &HeightView, ground: &Grid) {
    const TAPS: [(i32, f32); 3] = [(-1, 0.25), (0, 0.5), (1, 0.25)];
    let [columns, rows] = SNOW_COVER.map(|side| side as i32);
    for (cell, mass) in hits(landings, true, view, ground) {
        let along =
            |axis: usize| (cell[axis] as f32 + 0.5) / ground.size[axis] as f32 * SNOW_COVER[axis] as f32;
        let depths = &mut cover.grid_mut().values;
        for (y, down) in TAPS {
            for (x, across) in TAPS {
                let [x, y] =
                    [(along(0) as i32 + x).clamp(0, columns - 1), (along(1) as i32 + y).clamp(0, rows - 1)];
                let depth = &mut depths[(y * columns + x) as usize];
                *depth = (*depth + mass * COVER_PER_MASS * across * down).min(DEEPEST_COVER);
            }
        }
    }
}

pub fn thaw(cover: &mut Field, kept: f32) {
    for depth in &mut cover.grid_mut().values {
        *depth = if *depth < THINNEST_COVER { 0.0 } else { *depth * kept };
    }
}

/// The cell and mass of each drop, or each flake, that falls on the land.
fn hits(
    landings: &[Landing],
    is_snow: bool,
    view: &HeightView,
    ground: &Grid,
) -> impl Iterator<Item = ([u32; 2], f32)> {
    landings.iter().filter(move |landing| landing.is_snow() == is_snow).filter_map(|landing| {
        Some((view.pick_on([landing.x, landing.y], |[column, row]| ground.at(column, row))?, landing.mass))
    })
}
