//! Where a field's cells are drawn in the scene.

use crate::compute::FieldRef;
use crate::render::HeightView;

/// With more points than this, the heights that rays may meet are fetched whole instead of ray by ray.
const FEW_POINTS: usize = 4;

pub enum Layout<'a> {
    /// From the scene's top left corner, in cells of this width and height.
    Tiled([f64; 2]),
    /// In a view. Only one with a camera needs the heights that it shows.
    Viewed(HeightView, Option<FieldRef<'a>>),
}

impl Layout<'_> {
    /// The `[column, row]` under each scene pixel, if it is on a grid of this size. The outer half of the outer
    /// cells counts as their centres.
    pub fn cells_at(&self, points: &[[f64; 2]], size: [u32; 2]) -> Vec<Option<[f64; 2]>> {
        let size = size.map(f64::from);
        let cell = |place: [f64; 2]| {
            let is_on_grid =
                [0, 1].into_iter().all(|axis| (-0.001..=size[axis] + 0.001).contains(&place[axis]));
            is_on_grid.then(|| [0, 1].map(|axis| (place[axis] - 0.5).min(size[axis] - 1.0).max(0.0)))
        };
        let each = |place: &dyn Fn([f32; 2]) -> Option<[f32; 2]>| {
            points.iter().map(|point| cell(place(point.map(|along| along as f32))?.map(f64::from))).collect()
        };
        match self {
            Self::Tiled([across, down]) => points.iter().map(|[x, y]| cell([x / across, y / down])).collect(),
            Self::Viewed(view, Some(heights)) if view.camera.is_some() => heights.with(|heights| {
                if points.len() <= FEW_POINTS {
                    return each(&|pixel| view.place(pixel, |cells| heights.at(cells)));
                }
                each(&|pixel| view.place_on(pixel, |[column, row]| heights.grid().at(column, row)))
            }),
            Self::Viewed(view, _) => each(&|pixel| view.place_on(pixel, |_| 0.0)),
        }
    }
}
