//! Effects that give a `medium` or `damping`. They are worked out once a tick, and become the ground of
//! the surface whenever they have changed.

use super::Mesh;
use super::distances::Distances;
use super::effects::{EffectList, Placed};
use super::params::Params;
use super::placement::Block;
use crate::base::{Error, Grid};
use crate::compute::kernels::wave::{Equation, Feedback};
use crate::compute::{Field, Workspace};
use crate::layers::Env;
use crate::layers::effect::Gives;
use crate::render::key_of;

/// A `graded` damping rises up to so many cells from its outline, as this power of the depth. It returns
/// the least, over the widths of wall and lengths of wave that fit a tank.
const DEEPEST_GRADE: f32 = 32.0;
const GRADE_POWER: f32 = 1.5;
/// Past this much damping in a substep, nothing is left of a velocity.
const MOST_DECAY: f64 = 30.0;

/// What one such effect gave in the last tick.
#[derive(Default)]
pub struct Material {
    /// One, or one for each node.
    values: Vec<Option<f64>>,
    /// For one that is `graded`, once it has been needed: each node's share.
    grades: Vec<f32>,
}

pub struct Materials {
    /// The product of the effects' factors on the speed.
    pub speeds: Field,
    /// The sum of their damping.
    dampings: Field,
    /// The greatest factor that any gives, if that is over 1.
    fastest: f64,
    /// Whether the list of effects has changed since those were made.
    pub is_stale: bool,
    /// What the ground was made from: the versions of those two and of the medium, and if anything is
    /// damped, the length of a substep and the mesh's own damping.
    ground_of: Option<([u64; 3], Option<[f64; 2]>)>,
}

impl Materials {
    /// Its own, the surface's `keeps`, and one to work in.
    pub const FIELDS: u64 = 4;

    pub fn new(workspace: &Workspace, grid: [u32; 2]) -> Self {
        let [speeds, dampings] = [1.0, 0.0].map(|value| Field::filled(workspace, grid, value));
        Self { speeds, dampings, fastest: 1.0, is_stale: true, ground_of: None }
    }

    /// A faster medium needs substeps as stiffer springs would.
    pub fn feedback(&self, params: &Params) -> Feedback {
        stiffening(self.fastest, params)
    }
}

fn stiffening(factor: f64, params: &Params) -> Feedback {
    Feedback { stiffness: 8.0 * params.equation().stiffness * (factor * factor - 1.0), damping: 0.0 }
}

impl Material {
    fn greatest(&self) -> f64 {
        self.values.iter().flatten().copied().fold(1.0, f64::max)
    }
}

impl Placed {
    /// Says whether it gives anything else than in the last tick. `index` is its place in the list.
    fn evaluate_material(&mut self, index: usize, tick: u64, params: &Params, env: &Env) -> bool {
        let behavior = self.prepared.behavior;
        if behavior.steady && self.strikes == 0 && !self.material.values.is_empty() {
            return false;
        }
        let mut values = vec![None; if behavior.per_node { self.nodes.len() } else { 1 }];
        if self.is_acting() {
            let (t, seed) = (self.time(tick, 0.5, env), key_of((env.seed, index, env.phase(self.age))));
            self.fault = self.prepared.formula.evaluate(t, seed, &self.nodes, &mut values).err();
        }
        let before = std::mem::replace(&mut self.material.values, values);
        if behavior.gives == Gives::Medium && self.fault.is_none() {
            let equation =
                Equation { feedback: stiffening(self.material.greatest(), params), ..params.equation() };
            self.fault =
                equation.check(env.tick_rate, "slow it, or raise `tick_rate`").err().map(|error| Error {
                    hint: error.hint,
                    ..self.prepared.formula.fault(&format!("`medium` is too fast: {}", error.message))
                });
        }
        if self.fault.is_some() {
            self.material.values.fill(None);
        }
        self.material.values != before
    }

    /// Calls `apply(index of a cell, value)` for each node that it acts on.
    fn spread(&mut self, grid: [u32; 2], mut apply: impl FnMut(usize, f32)) {
        let Material { values, grades } = &mut self.material;
        if self.prepared.behavior.graded && grades.is_empty() {
            *grades = graded(&self.blocks, grid);
        }
        let (cells, whole) = (self.blocks.iter().flat_map(|block| block.cells()), Block::whole(grid));
        for (index, (cell, value)) in cells.zip(values.iter().cycle()).enumerate() {
            let grade = grades.get(index).unwrap_or(&1.0);
            value.inspect(|&value| apply(whole.index(cell), value as f32 * grade));
        }
    }
}

/// For each node, shares that add up to about 1 from the outline to the middle.
fn graded(blocks: &[Block], grid: [u32; 2]) -> Vec<f32> {
    let Some(depths) = Distances::into(blocks, grid, DEEPEST_GRADE) else { return Vec::new() };
    let deepest = depths.values.iter().copied().fold(1.0, f32::max);
    let share = |cell| (GRADE_POWER + 1.0) / deepest * (depths.at(cell) / deepest).powf(GRADE_POWER);
    blocks.iter().flat_map(|block| block.cells()).map(share).collect()
}

impl EffectList {
    /// Those that give this, with `combine(so far, value)` from `none` on each node. `None` if there are none.
    fn spread(
        &mut self,
        gives: Gives,
        grid: [u32; 2],
        none: f32,
        combine: fn(f32, f32) -> f32,
    ) -> Option<Grid> {
        let mut sum = None;
        for placed in self.placed.iter_mut().filter(|placed| placed.prepared.behavior.gives == gives) {
            let values = &mut sum.get_or_insert_with(|| Grid::filled(grid, none)).values;
            placed.spread(grid, |index, value| values[index] = combine(values[index], value));
        }
        sum
    }
}

impl Mesh {
    /// Says whether they must be [spread](Mesh::spread_materials) again.
    pub(super) fn evaluate_materials(&mut self, tick: u64, env: &Env) -> bool {
        let mut has_changed = std::mem::take(&mut self.materials.is_stale);
        for (index, placed) in self.effect_list.placed.iter_mut().enumerate() {
            has_changed |= placed.prepared.behavior.is_material()
                && placed.evaluate_material(index, tick, &self.params, env);
        }
        has_changed
    }

    /// Says whether that shows.
    pub(super) fn spread_materials(&mut self) -> bool {
        let (list, grid) = (&mut self.effect_list, self.params.grid);
        let media = list.placed.iter().filter(|placed| placed.prepared.behavior.gives == Gives::Medium);
        let fastest = media.map(|placed| placed.material.greatest()).fold(1.0, f64::max);
        let mut speeds =
            list.spread(Gives::Medium, grid, 1.0, |product, factor| (product * factor).min(f32::MAX));
        speeds
            .iter_mut()
            .flat_map(|grid| &mut grid.values)
            .for_each(|speed| *speed = speed.min(fastest as f32));
        let dampings = list.spread(Gives::Damping, grid, 0.0, |sum, damping| sum + damping);
        self.materials.fastest = fastest;
        replace(&mut self.materials.dampings, dampings, 0.0);

        // A node that an edit makes slower is made heavier. Were it to keep its velocity, and not its
        // momentum, dragging a lens to and fro would pump the waves without end.
        if let Some(speeds) = speeds.as_ref().filter(|_| !self.holds_in_place && !self.surface.is_flat()) {
            let before = self.materials.speeds.grid();
            let is_slower = |index: usize| speeds.values[index] < before.values[index];
            if (0..speeds.values.len()).any(is_slower) {
                let share = |index: usize| (speeds.values[index] / before.values[index]).powi(2);
                self.surface.scale_velocities(|index| if is_slower(index) { share(index) } else { 1.0 });
            }
        }
        replace(&mut self.materials.speeds, speeds, 1.0)
    }

    /// Each node's factor on the speed of waves, or `None` if that is just the `medium` field.
    pub(super) fn speeds(&self) -> Option<Field> {
        let speeds = Some(&self.materials.speeds).filter(|speeds| speeds.even().is_none())?;
        let mut product = speeds.copy();
        if self.medium.even() != Some(1.0) {
            let factors = product.grid_mut().values.iter_mut().zip(&self.medium.grid().values);
            factors.for_each(|(speed, medium)| *speed *= medium);
        }
        Some(product)
    }

    /// Whether the surface's ground is that of the materials, for substeps of `dt` seconds.
    pub(super) fn has_ground(&self, dt: f64) -> bool {
        self.materials.ground_of == Some(self.ground_of(dt))
    }

    pub(super) fn lay_ground(&mut self, dt: f64) {
        let (speeds, own) = (self.speeds(), self.params.equation());
        self.materials.ground_of = Some(self.ground_of(dt));
        let waves = &mut self.surface.waves;
        waves.set_speeds(speeds.as_ref().or(Some(&self.medium)));
        if self.materials.dampings.even().is_some() {
            return waves.keeps.fill(1.0);
        }
        let (mut keeps, own_gain) = (self.materials.dampings.read(), own.gain(dt));
        for (keep, ground) in keeps.values.iter_mut().zip(&mut waves.ground.grid_mut().values) {
            let added = f64::from(std::mem::replace(keep, 1.0));
            if added > 0.0 {
                *ground *= (Equation { damping: own.damping + added, ..own }.gain(dt) / own_gain) as f32;
                *keep = if added * dt < MOST_DECAY { (-added * dt).exp() as f32 } else { 0.0 };
            }
        }
        waves.keeps.write(keeps);
    }

    fn ground_of(&self, dt: f64) -> ([u64; 3], Option<[f64; 2]>) {
        let Materials { speeds, dampings, .. } = &self.materials;
        (
            [speeds, dampings, &self.medium].map(Field::version),
            dampings.even().is_none().then_some([dt, self.params.damping]),
        )
    }
}

/// Gives a field these values, or `none` everywhere, unless it has them. Says whether it had not.
fn replace(field: &mut Field, values: Option<Grid>, none: f32) -> bool {
    match values {
        None if field.even() == Some(none) => return false,
        Some(grid) if field.even().is_none() && field.grid().values == grid.values => return false,
        None => field.fill(none),
        Some(grid) => field.write(grid),
    }
    true
}
