//! What the effects on a mesh give in each substep.

use std::borrow::Borrow;

use super::compiled::Motion;
use super::effects::{EffectList, Placed};
use super::groups::NodeGroups;
use super::params::Params;
use super::placement;
use crate::base::Error;
use crate::compute::kernels::drive::{Drive, Span};
use crate::compute::kernels::wave::{Equation, Feedback};
use crate::compute::{Patch, Surface};
use crate::layers::Env;
use crate::layers::effect::{Behavior, Node};
use crate::render::key_of;

/// One substep, as the effects take it.
pub struct Substep<'a> {
    pub tick: u64,
    /// The shares of the tick at which forces and heights are taken.
    pub shares: [f64; 2],
    /// The motion that compiled forces and heights see.
    pub motions: [Motion<'a>; 2],
    /// How far a unit of force moves a node.
    pub push: f64,
}

impl Placed {
    /// Brings its survey up to date, and fails it if its feedback is more than substeps can follow.
    fn take_survey(&mut self, tick: u64, params: &Params, env: &Env) {
        let is_due = match &self.compiled {
            Some(compiled) => !self.survey.is_taken() || compiled.patch.program().uses_time,
            None => self.prepared.behavior.feeds_back(),
        };
        if is_due {
            self.survey.take(&self.prepared, &self.blocks, self.time(tick, 0.0, env));
        }
        if let Some(compiled) = &mut self.compiled {
            self.has_lifted |= self.survey.lifts;
            let may_fail = compiled.patch.has_heard_of_fault() || self.survey.fails || self.strikes > 0;
            compiled.is_checked = may_fail || !env.workspace.is_on_device();
        }
        let equation = Equation { feedback: self.feedback(params), ..params.equation() };
        if let Err(error) = equation.check(env.tick_rate, "make it weaker, or raise `mass` or `tick_rate`") {
            let fault = self
                .prepared
                .formula
                .fault(&format!("`force` answers `h` or `v` too strongly: {}", error.message));
            self.fault = Some(Error { hint: error.hint, ..fault });
        }
    }

    /// Per unit of mass.
    fn feedback(&self, params: &Params) -> Feedback {
        let Feedback { stiffness, damping } =
            if self.is_acting() { self.survey.feedback } else { Feedback::default() };
        Feedback { stiffness: stiffness / params.mass, damping: damping / params.mass }
    }

    /// `index` is its place in the list.
    fn evaluate(&mut self, index: usize, substep: &Substep, values: &mut [Option<f64>], env: &Env) {
        let (formula, holds) = (&self.prepared.formula, usize::from(self.prepared.behavior.holds()));
        let (share, t) = (substep.shares[holds], self.time(substep.tick, substep.shares[holds], env));
        if let Some(compiled) = &mut self.compiled {
            let fault = compiled.evaluate(t, &substep.motions[holds]);
            self.fault = fault.map(|(cell, value)| formula.refusal(value.into(), Some(cell)));
            values.fill(Some(0.0));
            return;
        }
        let seed = key_of((env.seed, index, env.phase(self.age), share.to_bits()));
        if self.prepared.behavior.soft {
            let force = |ahead: f64| formula.evaluate(t + ahead, seed, &[], values).map(|()| values[0]);
            let faded = self.fade.force(share, env.tick_rate, self.hertz(), force);
            self.fault = faded.map(|force| values[0] = force).err();
        } else {
            self.fault = formula.evaluate(t, seed, &self.nodes, values).err();
        }
        self.has_lifted = self.has_lifted || values.iter().any(|value| *value > Some(0.0));
    }
}

/// The effects that hold or push, in the order of their values.
fn drivers<P: Borrow<Placed>>(all: [impl IntoIterator<Item = P>; 2]) -> impl Iterator<Item = P> {
    all.into_iter().flatten().filter(|placed| !placed.borrow().prepared.behavior.is_material())
}

impl EffectList {
    /// Readies the effects and the surface for stepping, and says how many drives a substep has.
    pub fn group_nodes(&mut self, grid: [u32; 2], surface: &mut Surface) -> usize {
        let groups = self.groups.get_or_insert_with(|| {
            let shapes =
                drivers([&self.placed, &self.echoes]).map(|placed| (&*placed.blocks, placed.grouping()));
            let ((mut groups, map), open) = (NodeGroups::new(grid, shapes), surface.margin().map(|_| grid));
            for placed in self.placed.iter_mut().filter(|placed| placed.prepared.behavior.per_node) {
                let cells = placed.blocks.iter().flat_map(|block| block.cells());
                let open = open.filter(|_| !placed.prepared.behavior.feeds_back());
                match &mut placed.compiled {
                    Some(compiled) => compiled.set_spans(map.spans_of(&placed.blocks), open),
                    None => {
                        placed.nodes = cells.map(|cell| Node { cell, height: 0.0, velocity: 0.0 }).collect()
                    }
                }
            }
            let all: Vec<_> = drivers([&self.placed, &self.echoes]).collect();
            self.values = vec![None; all.iter().map(|placed| placed.value_count()).sum()];
            // Nodes with nothing on them but compiled forces need no drive.
            let is_driven = |placed: &Placed| placed.compiled.is_none() || placed.prepared.behavior.holds();
            let counts = groups.totals(|index| is_driven(all[index]).into());
            let spans: Vec<_> =
                map.spans().into_iter().filter(|span| counts[span.drive as usize] > 0.0).collect();
            let mut border = open.map(|grid| Span::on_border(&spans, grid)).unwrap_or_default();
            groups.drive_margin(&mut border);
            surface.set_spans(spans, border);
            groups
        });
        groups.count()
    }

    /// Starts a tick, and gives the most feedback that the effects have on any node, per unit of mass.
    pub fn begin_tick(&mut self, tick: u64, params: &Params, env: &Env) -> Feedback {
        self.placed
            .iter_mut()
            .filter(|placed| placed.is_acting())
            .for_each(|placed| placed.take_survey(tick, params, env));
        let each: Vec<_> =
            drivers([&self.placed, &self.echoes]).map(|placed| placed.feedback(params)).collect();
        let most = |part: fn(Feedback) -> f64| {
            let groups = self.groups.as_ref().filter(|_| each.iter().any(|feedback| part(*feedback) > 0.0));
            groups.map_or(0.0, |groups| {
                groups.totals(|index| part(each[index])).into_iter().fold(0.0, f64::max)
            })
        };
        Feedback { stiffness: most(|of| of.stiffness), damping: most(|of| of.damping) }
    }

    /// The nodes whose motion Lua looks at, for the effects that `is_wanted` picks.
    pub fn sensed(&mut self, is_wanted: fn(Behavior) -> bool) -> impl Iterator<Item = &mut Node> {
        let senses = move |placed: &&mut Placed| {
            placed.prepared.behavior.senses && placed.is_acting() && is_wanted(placed.prepared.behavior)
        };
        self.placed.iter_mut().filter(senses).flat_map(|placed| &mut placed.nodes)
    }

    /// Whether substeps must be taken one at a time.
    pub fn has_compiled(&self) -> bool {
        self.placed.iter().any(|placed| placed.compiled.is_some())
    }

    /// Whether a compiled effect that `holds`, or one that pushes, looks at its nodes' motion.
    pub fn has_compiled_sense(&self, holds: bool) -> bool {
        let compiled = self.placed.iter().filter(|placed| placed.compiled.is_some());
        compiled
            .map(|placed| placed.prepared.behavior)
            .any(|behavior| behavior.senses && behavior.holds() == holds)
    }

    /// Those of the compiled effects that act in the substep which was last evaluated.
    pub fn patches(&mut self) -> Vec<&mut Patch> {
        let acting = self.placed.iter_mut().filter(|placed| placed.is_acting());
        acting.filter_map(|placed| Some(&mut placed.compiled.as_mut()?.patch)).collect()
    }

    /// Appends one substep's drives, and readies the [`EffectList::patches`].
    pub fn evaluate(&mut self, substep: &Substep, drives: &mut Vec<Drive>, env: &Env) {
        let mut rest = self.values.as_mut_slice();
        for (index, placed) in drivers([&mut self.placed, &mut self.echoes]).enumerate() {
            let values = rest.split_off_mut(..placed.value_count()).unwrap_or_default();
            if placed.is_acting() {
                placed.evaluate(index, substep, values, env);
            }
            if !placed.is_acting() {
                values.fill(None);
            }
        }
        let Some(groups) = &mut self.groups else { return };
        groups.combine(&self.values, substep.push, drives);
        for placed in &mut self.placed {
            if let Some(compiled) = &mut placed.compiled {
                compiled
                    .set_gains(|group| groups.gain(group, placed.prepared.behavior.holds(), substep.push));
            }
        }
    }

    /// Notes which nodes each effect acted on in the last substep, and says whether that has changed.
    pub fn note_acting(&mut self) -> bool {
        let (mut rest, mut has_changed) = (self.values.as_slice(), false);
        for placed in self.placed.iter_mut().filter(|placed| !placed.prepared.behavior.is_material()) {
            let values = rest.split_off(..placed.value_count()).unwrap_or_default();
            let acting = placed.nodes.iter().zip(values).filter(|(_, value)| value.is_some());
            let acting = values.contains(&None).then(|| placement::joined(acting.map(|(node, _)| node.cell)));
            has_changed |= placed.acting != acting;
            placed.acting = acting;
        }
        has_changed
    }
}
