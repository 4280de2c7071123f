//! How a layer sees an effect: as a function from time to heights, forces or materials. `script` supplies it.

use bytemuck::{Pod, Zeroable};
use serde_json::Value;

use crate::base::{Error, Object, Result};

/// The greatest height or force that an effect may give, of either sign.
pub const GREATEST: f64 = 1e12;

/// A tick handler, timer or effect that fails this many times running is switched off.
pub const STRIKES: u32 = 3;

/// The end of the report of that last failure.
pub fn switched_off(retry_ticks: Option<u64>, tick_rate: f64) -> String {
    let until = retry_ticks.map_or("until the next load".into(), |ticks| {
        format!("for {} s", (ticks as f64 / tick_rate * 1e3).round() / 1e3)
    });
    format!("it failed three times running, and is switched off {until}")
}

/// The effects that a scene can use.
pub trait Effects {
    fn names(&self) -> Vec<String>;

    /// The JSON Schema of an effect's parameters, in their order.
    fn parameters(&self, kind: &str) -> Result<Value>;

    /// What describes those that the scene's script defines.
    fn scripted(&self) -> Vec<Value> {
        Vec::new()
    }

    /// Checks `values` against the definition of `kind`, and makes the function that they describe.
    fn prepare(&self, kind: &str, values: &Object, gravity: f64) -> Result<Prepared>;

    /// Changes whenever a definition may have, so that what was prepared is stale.
    fn edition(&self) -> u64;

    /// Starts on the time that all effects of the scene share in this tick.
    fn begin_tick(&self, tick: u64);

    /// Tells the scene's log that an effect has failed.
    fn report(&self, tick: u64, fault: Error);

    /// Withdraws a report, since the effect that it was about has been changed or removed.
    fn retract(&self, _fault: &Error) {}
}

/// An effect with its parameters set.
pub struct Prepared {
    /// Every parameter, with defaults filled in.
    pub values: Object,
    pub behavior: Behavior,
    pub formula: Box<dyn Formula>,
    /// The text of that, if it is one Lua expression in `t`, `x`, `y`, `h`, `v` and the names of `math`.
    pub expression: Option<String>,
}

/// What an effect's function gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Gives {
    Height,
    Force,
    /// A factor on the speed of waves.
    Medium,
    Damping,
}

impl Gives {
    pub const ALL: [Self; 4] = [Self::Height, Self::Force, Self::Medium, Self::Damping];

    pub fn name(self) -> &'static str {
        ["height", "force", "medium", "damping"][self as usize]
    }

    pub fn least(self) -> f64 {
        if matches!(self, Self::Medium | Self::Damping) { 0.0 } else { -GREATEST }
    }
}

#[derive(Clone, Copy)]
pub struct Behavior {
    pub gives: Gives,
    /// Whether it overrides the other effects on its nodes.
    pub solid: bool,
    /// Whether it gives a value for each node, rather than one for all.
    pub per_node: bool,
    /// Whether it looks at its nodes' heights or velocities.
    pub senses: bool,
    /// Whether it is known to give the same at all times.
    pub steady: bool,
    /// Whether its `t` is the scene's time, rather than its own.
    pub on_scene_clock: bool,
    /// Whether it is a force that fades in, out, and from one version to the next.
    pub soft: bool,
    /// Whether it is damping that is spread over its depth, and rises from its outline.
    pub graded: bool,
}

impl Behavior {
    /// One value for all its nodes, on its own clock.
    pub fn plain(gives: Gives) -> Self {
        let [solid, per_node, senses, steady, on_scene_clock, soft, graded] = [false; _];
        Self { gives, solid, per_node, senses, steady, on_scene_clock, soft, graded }
    }

    pub fn holds(self) -> bool {
        self.gives == Gives::Height
    }

    pub fn is_wall(self) -> bool {
        self.solid && self.holds()
    }

    /// Whether it changes what the mesh is made of, rather than moving it.
    pub fn is_material(self) -> bool {
        matches!(self.gives, Gives::Medium | Gives::Damping)
    }

    /// Whether it is a force that answers its nodes' motion.
    pub fn feeds_back(self) -> bool {
        self.senses && self.gives == Gives::Force
    }
}

pub trait Formula {
    /// Fills `values` for `t` seconds on its clock: one for each of `nodes` if it is
    /// [`Behavior::per_node`], else one. Each is from [`Gives::least`] to [`GREATEST`], or `None` to leave
    /// the node free. `seed` decides any random numbers that it draws.
    fn evaluate(&self, t: f64, seed: u64, nodes: &[Node], values: &mut [Option<f64>]) -> Result<()>;

    /// The fault of having given this value for this cell.
    fn refusal(&self, value: f64, cell: Option<[u32; 2]>) -> Error;

    /// Any other fault of the effect as a whole.
    fn fault(&self, problem: &str) -> Error;
}

/// A node as it was at the start of the tick.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Node {
    pub cell: [u32; 2],
    pub height: f32,
    pub velocity: f32,
}
