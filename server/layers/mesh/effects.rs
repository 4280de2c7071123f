//! The effects on a mesh: who they are, how old, and how they have fared.

use std::collections::{HashMap, HashSet};

use super::compiled::Compiled;
use super::fade::{Fade, LEAST_HERTZ};
use super::groups::{NodeGroups, Tally};
use super::materials::{Material, Materials};
use super::params::{Effect, Id, Params};
use super::placement::{At, Block};
use super::survey::Survey;
use crate::base::{Error, Limits, Result, declare, footprint, limits, names};
use crate::compute::Field;
use crate::layers::Env;
use crate::layers::effect::{Behavior, Node, Prepared, STRIKES, switched_off};

/// An effect is held as JSON in the layer, twice in its scene, in a save, and while a change is checked.
const JSON_COPIES: u64 = 6;
/// Of an effect with no parameters.
const JSON_BYTES: u64 = 1200;

#[derive(Default)]
pub struct EffectList {
    /// In the order of the layer's `effects`.
    pub placed: Vec<Placed>,
    /// Soft effects as they were before a change, while they fade.
    pub echoes: Vec<Placed>,
    /// Where walls have just been moved to.
    pub moved_walls: Vec<Block>,
    /// The greatest number that has been an id, so that none is given twice.
    pub last_id: u64,
    /// `None` after a change, until the next tick.
    pub groups: Option<NodeGroups>,
    /// What each effect last gave, one after another.
    pub values: Vec<Option<f64>>,
}

/// An effect that has passed its checks.
pub struct Placed {
    pub id: Id,
    pub kind: String,
    /// Where it is as that was stated, if it may become an echo.
    pub soft_at: Option<At>,
    pub blocks: Vec<Block>,
    pub prepared: Prepared,
    /// Ticks since it was added.
    pub age: u64,
    /// The nodes that it last acted on, if they were not all of `blocks`.
    pub acting: Option<Vec<Block>>,
    /// Whether it has ever given a positive value.
    pub has_lifted: bool,
    /// Its nodes, if Lua is called for each.
    pub nodes: Vec<Node>,
    /// What runs instead of Lua.
    pub compiled: Option<Compiled>,
    pub survey: Survey,
    pub fade: Fade,
    pub material: Material,
    pub strikes: u32,
    /// The tick in which it was last switched off.
    off_since: u64,
    /// What its parameters and its place take, as JSON.
    json_bytes: u64,
    /// What stopped it in this tick.
    pub fault: Option<Error>,
    /// What was last reported of it.
    pub last_fault: Option<Error>,
}

/// Checks a layer's whole list of effects.
pub fn check(params: &Params, env: &Env) -> Result<Vec<Placed>> {
    check_count(params.effects.len()).map_err(|error| error.at("effects"))?;
    let mut ids = HashSet::new();
    let place = |(index, effect): (usize, &Effect)| {
        match &effect.id {
            Some(id) if !ids.insert(id.clone()) => Err(id_taken(id).at("id")),
            _ => Placed::new(effect, params, env),
        }
        .map_err(|error| error.within(format_args!("`effects[{index}]`")).at(index).at("effects"))
    };
    params.effects.iter().enumerate().map(place).collect()
}

pub fn check_count(count: usize) -> Result<()> {
    Limits::check("the number of effects", count, limits().effects, "--max-effects")
}

pub fn id_taken(id: &Id) -> Error {
    Error::invalid(format!("the id `{id}` is taken by another effect; leave it out to be given one"))
}

/// The most memory that some effects take, added up one at a time.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    groups: Tally,
    json_bytes: u64,
    kernel_bytes: u64,
    has_materials: bool,
}

impl Cost {
    /// Refuses effects that are too much.
    pub fn of<'a>(placed: impl IntoIterator<Item = &'a Placed>) -> Result<Self> {
        placed.into_iter().try_fold(Self::default(), Self::plus)
    }

    pub fn plus(self, placed: &Placed) -> Result<Self> {
        let mut groups = self.groups.plus(&placed.blocks, placed.grouping())?;
        let mut kernel_bytes = placed.compiled.as_ref().map_or(0, |compiled| compiled.patch.bytes());
        if let Some(around) = Block::around(&placed.blocks).filter(|_| placed.prepared.behavior.graded) {
            groups = groups.plus(&[around], Behavior { per_node: false, ..placed.grouping() })?;
            kernel_bytes += placed.blocks.iter().map(|block| Field::bytes(block.size)).sum::<u64>();
        }
        Ok(Self {
            groups,
            json_bytes: self.json_bytes + placed.json_bytes,
            kernel_bytes: self.kernel_bytes + kernel_bytes,
            has_materials: self.has_materials || placed.prepared.behavior.is_material(),
        })
    }

    pub fn bytes(self, grid: [u32; 2]) -> u64 {
        let materials = u64::from(self.has_materials) * Materials::FIELDS * Field::bytes(grid);
        self.groups.bytes(grid) + JSON_COPIES * self.json_bytes + self.kernel_bytes + materials
    }
}

impl Placed {
    /// If `effect` has no id, the list gives it one.
    pub fn new(effect: &Effect, params: &Params, env: &Env) -> Result<Self> {
        let prepared = env.effects.prepare(&effect.kind, &effect.values, params.gravity)?;
        let blocks = effect.at.blocks(params.grid).map_err(|error| error.at("at"))?;
        let at = declare::to_json(&effect.at);
        Ok(Self {
            compiled: Compiled::new(&prepared, &blocks, params, env),
            survey: Survey::default(),
            fade: Fade::default(),
            material: Material::default(),
            json_bytes: JSON_BYTES
                + prepared.values.values().chain([&at]).map(footprint::of_tree).sum::<u64>(),
            soft_at: prepared.behavior.soft.then(|| effect.at.clone()),
            prepared,
            blocks,
            id: effect.id.clone().unwrap_or(Id::Number(0)),
            kind: effect.kind.clone(),
            age: 0,
            acting: None,
            has_lifted: false,
            nodes: Vec::new(),
            strikes: 0,
            off_since: 0,
            fault: None,
            last_fault: None,
        })
    }

    pub fn is_switched_off(&self) -> bool {
        self.strikes >= STRIKES
    }

    pub fn is_acting(&self) -> bool {
        self.fault.is_none() && !self.is_switched_off()
    }

    /// Its `t` at a share of this tick.
    pub fn time(&self, tick: u64, share: f64, env: &Env) -> f64 {
        (if self.prepared.behavior.on_scene_clock { tick } else { self.age } as f64 + share) / env.tick_rate
    }

    /// The frequency of a soft effect that is a sine.
    pub fn hertz(&self) -> Option<f64> {
        let hertz = self.prepared.values.get("hertz").filter(|_| self.prepared.behavior.soft)?;
        hertz.as_f64().filter(|hertz| *hertz >= LEAST_HERTZ)
    }

    /// How its nodes are grouped. One that is compiled takes part as if it gave 0 for all of them.
    pub fn grouping(&self) -> Behavior {
        let behavior = self.prepared.behavior;
        Behavior { per_node: behavior.per_node && self.compiled.is_none(), ..behavior }
    }

    pub fn value_count(&self) -> usize {
        if self.grouping().per_node { self.nodes.len() } else { 1 }
    }

    /// Equal for effects that do the same to the same nodes.
    fn likeness(&self) -> String {
        format!("{} {:?} {}", self.kind, self.blocks, declare::to_json(&self.prepared.values))
    }
}

impl EffectList {
    /// Takes the [`check`]ed form of `effects`, and gives each of them an id. An effect carries on
    /// from the one that had its id or, if it states none, from one just like it.
    pub fn replace(&mut self, mut placed: Vec<Placed>, effects: &mut [Effect], env: &Env) {
        let stated: HashSet<Id> = effects.iter().filter_map(|effect| effect.id.clone()).collect();
        stated.iter().for_each(|id| self.reserve(id));
        let mut unclaimed: HashMap<String, Vec<Id>> = HashMap::new();
        for old in self.placed.iter().rev().filter(|old| !stated.contains(&old.id)) {
            unclaimed.entry(old.likeness()).or_default().push(old.id.clone());
        }
        let order: Vec<_> = self.placed.iter().map(|old| old.id.clone()).collect();
        let mut old: HashMap<Id, Placed> = self.placed.drain(..).map(|old| (old.id.clone(), old)).collect();
        for (new, effect) in placed.iter_mut().zip(effects) {
            let alike = || unclaimed.get_mut(&new.likeness())?.pop();
            new.id = effect.id.clone().or_else(alike).unwrap_or_else(|| self.next_id());
            effect.id = Some(new.id.clone());
            if let Some(mut old) = old.remove(&new.id) {
                if (&old.kind, &old.prepared.values) == (&new.kind, &new.prepared.values) {
                    (new.strikes, new.off_since, new.last_fault) =
                        (old.strikes, old.off_since, old.last_fault.take());
                }
                self.hand_over(old, new, env);
            }
        }
        order.iter().filter_map(|id| old.remove(id)).for_each(|old| self.retire(old, env));
        self.placed = placed;
        self.forget_groups();
    }

    /// Switches every effect on again.
    pub fn pardon(&mut self) {
        self.placed.iter_mut().for_each(|placed| placed.strikes = 0);
    }

    pub fn next_id(&mut self) -> Id {
        self.last_id += 1;
        Id::Number(self.last_id)
    }

    /// Keeps a stated id from being given out.
    pub fn reserve(&mut self, id: &Id) {
        if let Id::Number(number) = id {
            self.last_id = self.last_id.max(*number);
        }
    }

    pub fn position(&self, id: &Id) -> Result<usize> {
        let ids = self.placed.iter().map(|placed| placed.id.to_string());
        let unknown = || names::unknown("effect with the id", &id.to_string(), ids).in_body();
        self.placed.iter().position(|placed| placed.id == *id).ok_or_else(unknown)
    }

    /// Call it after any change to `placed` or `echoes`.
    pub fn forget_groups(&mut self) {
        self.groups = None;
    }

    /// Ages the effects, and reports those that failed in the tick.
    pub fn end_tick(&mut self, tick: u64, env: &Env) {
        for placed in self.placed.iter_mut().chain(&mut self.echoes) {
            placed.age += 1;
            placed.fade.age();
        }
        let count = self.echoes.len();
        self.echoes.retain(|echo| echo.is_acting() && !echo.fade.is_over(env.tick_rate));
        if self.echoes.len() < count {
            self.forget_groups();
        }
        for placed in &mut self.placed {
            if let Some(mut fault) = placed.fault.take() {
                placed.strikes += 1;
                fault.message += &format!(" (effect {}, `{}`)", placed.id, placed.kind);
                if placed.is_switched_off() {
                    placed.off_since = tick;
                    fault.message += &format!("; {}", switched_off(env.retry_ticks, env.tick_rate));
                }
                placed.last_fault = Some(fault.clone());
                env.effects.report(tick, fault);
            } else if !placed.is_switched_off() {
                placed.strikes = 0;
            }
            if placed.is_switched_off()
                && env.retry_ticks.is_some_and(|ticks| tick + 1 >= placed.off_since + ticks)
            {
                placed.strikes = STRIKES - 1;
            }
        }
    }
}
