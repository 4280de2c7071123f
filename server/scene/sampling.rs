//! A client's request for a field's values and slopes, at cells or at scene pixels.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scene;
use crate::base::{Error, Limits, Result, limits};

#[derive(Deserialize, JsonSchema)]
pub struct Sampling {
    /// Each is `[column, row]`, with whole numbers at cell centres.
    cells: Option<Vec<[f64; 2]>>,
    /// Instead of `cells`: each is `[x, y]` in scene pixels, and means what is drawn there.
    points: Option<Vec<[f64; 2]>>,
    /// Whether to give `slopes` too.
    #[serde(default)]
    slope: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Sampled {
    pub tick: u64,
    /// Null off the grid and on no-data.
    values: Vec<Option<f32>>,
    /// Each is `[across, down]` per cell, by central differences, or one-sided at an edge or beside no-data.
    #[serde(skip_serializing_if = "Option::is_none")]
    slopes: Option<Vec<Option<[f32; 2]>>>,
}

impl Scene {
    pub fn answer_sampling(&self, layer: &str, field: &str, sampling: Sampling) -> Result<Sampled> {
        let size = self.field_size(layer, field)?;
        let check = |key: &str, count| {
            let what = format!("the number of `{key}`");
            Limits::check(&what, count, limits().points, "--max-points").map_err(|error| error.at(key))
        };
        let cells = match (sampling.cells, sampling.points) {
            (Some(cells), None) if sampling.slope => check("cells", cells.len()).map(|()| cells)?,
            (Some(cells), None) => cells,
            (None, Some(points)) => {
                check("points", points.len())?;
                self.cells_at(layer, field, &points).map_err(|error| error.at("points"))?
            }
            (None, None) => {
                return Err(Error::invalid("`cells` is missing; give it, or `points`").at("cells"));
            }
            (Some(_), Some(_)) => {
                return Err(Error::invalid("give `cells` or `points`, not both").at("points"));
            }
        };
        if !sampling.slope {
            return Ok(Sampled { tick: self.tick, values: self.sample(layer, field, &cells)?, slopes: None });
        }
        let crosses: Vec<_> = cells.iter().map(|&cell| cross(cell, size)).collect();
        let values = self.sample(layer, field, crosses.as_flattened())?;
        let values = values.as_chunks::<5>().0;
        Ok(Sampled {
            tick: self.tick,
            values: values.iter().map(|[middle, ..]| *middle).collect(),
            slopes: Some(crosses.iter().zip(values).map(|(cross, values)| slope(cross, values)).collect()),
        })
    }

    /// What is drawn at each of these scene pixels, or NaN.
    fn cells_at(&self, layer: &str, field: &str, points: &[[f64; 2]]) -> Result<Vec<[f64; 2]>> {
        let (slot, size) = (self.slot(layer)?, self.field_size(layer, field)?);
        let found =
            self.looking_along_links(slot, |env| Some(slot.layer.layout(field, env)?.cells_at(points, size)));
        let cells =
            found.ok_or_else(|| Error::invalid(format!("`{field}` is not drawn anywhere; give `cells`")))?;
        Ok(cells.into_iter().map(|cell| cell.unwrap_or([f64::NAN; 2])).collect())
    }
}

/// A point, and those a cell before and after it along each axis, as far as the grid goes.
fn cross(cell: [f64; 2], size: [u32; 2]) -> [[f64; 2]; 5] {
    let moved = |axis: usize, by: f64| {
        let mut moved = cell;
        moved[axis] = (cell[axis] + by).min(f64::from(size[axis]) - 1.0).max(0.0);
        moved
    };
    [cell, moved(0, -1.0), moved(0, 1.0), moved(1, -1.0), moved(1, 1.0)]
}

fn slope(cross: &[[f64; 2]; 5], values: &[Option<f32>; 5]) -> Option<[f32; 2]> {
    let middle = values[0]?;
    Some([0, 1].map(|axis| {
        let end = |index: usize| {
            values[index].map_or((cross[0][axis], middle), |value| (cross[index][axis], value))
        };
        let ((from, before), (to, after)) = (end(1 + 2 * axis), end(2 + 2 * axis));
        if to > from { ((f64::from(after) - f64::from(before)) / (to - from)) as f32 } else { 0.0 }
    }))
}
