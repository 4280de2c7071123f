//! Calls an effect's Lua function for the mesh, within the time that a tick's effects share.

use std::cell::Cell;
use std::rc::Rc;

use mlua::{Buffer, Function, IntoLuaMulti, Value};

use super::definition::Definition;
use crate::base::{Error, Object, Result};
use crate::layers::effect::{Formula, GREATEST, Node};
use crate::script::failure::GUARD;
use crate::script::json::to_lua;
use crate::script::meter::Allowance;

/// Nodes go to `each_node.luau` this many at a time, which makes the cost of a guarded call vanish.
const NODES_PER_CALL: usize = 1024;
/// An overrun is the fault of the effect that was running, so those after it get more time: this
/// share of the last grant, which bounds the sum, but never too little for a sound effect.
const SHARE_AFTER_OVERRUN: f64 = 0.5;
const LEAST_SECONDS: f64 = 2e-4;

/// The CPU time that is left to the effects in this tick.
pub struct Timeshare {
    tick: Cell<u64>,
    allowance: Cell<Allowance>,
    granted_seconds: Cell<f64>,
}

impl Default for Timeshare {
    fn default() -> Self {
        let allowance = Allowance::handler();
        Self {
            tick: Cell::new(0),
            allowance: Cell::new(allowance),
            granted_seconds: Cell::new(allowance.left),
        }
    }
}

impl Timeshare {
    pub fn tick(&self) -> u64 {
        self.tick.get()
    }

    /// Each mesh calls it, and the first of a tick fills the allowance.
    pub fn begin(&self, tick: u64) {
        if self.tick.replace(tick) != tick {
            self.grant(Allowance::handler().left);
        }
    }

    fn grant(&self, seconds: f64) {
        let mut allowance = Allowance::handler();
        allowance.left = seconds;
        self.allowance.set(allowance);
        self.granted_seconds.set(seconds);
    }
}

pub struct LuaFormula {
    definition: Rc<Definition>,
    /// `p`.
    values: Value,
    time: Rc<Timeshare>,
}

impl LuaFormula {
    pub fn new(
        definition: Rc<Definition>,
        values: &Object,
        gravity: f64,
        time: Rc<Timeshare>,
    ) -> Result<Self> {
        let mut values = values.clone();
        values.insert("gravity".into(), gravity.into());
        Ok(Self { values: to_lua(&definition.vm.lua, &values.into())?, definition, time })
    }

    fn for_all(&self, t: f64) -> Result<Option<f64>> {
        let result = self.call(&self.definition.function, (&self.values, t))?;
        match result {
            Value::Nil | Value::Boolean(false) => Ok(None),
            Value::Integer(value) => self.checked(value as f64, None),
            Value::Number(value) => self.checked(value, None),
            other => Err(self.wrong(&format!("a {}", other.type_name()), None)),
        }
    }

    fn for_each(&self, t: f64, nodes: &[Node], values: &mut [Option<f64>]) -> Result<()> {
        let (each_node, records) = self.node_loop()?;
        for (nodes, values) in nodes.chunks(NODES_PER_CALL).zip(values.chunks_mut(NODES_PER_CALL)) {
            records.write_bytes(0, bytemuck::cast_slice(nodes));
            let wrong =
                self.call(&each_node, (&self.definition.function, &self.values, t, &records, nodes.len()))?;
            if !wrong.is_nil() {
                return Err(self.wrong(&format!("a {}", wrong.type_name()), None));
            }
            let results = records.to_vec();
            for ((node, value), record) in nodes.iter().zip(values).zip(results.chunks(size_of::<Node>())) {
                let [result, given]: [f64; 2] = bytemuck::pod_read_unaligned(record);
                *value = if given > 0.0 { self.checked(result, Some(node))? } else { None };
            }
        }
        Ok(())
    }

    /// The loop over nodes and its buffer, made once for each VM.
    fn node_loop(&self) -> Result<(Function, Buffer)> {
        let vm = &self.definition.vm;
        if let Some(made) = vm.lua.app_data_ref::<(Function, Buffer)>() {
            return Ok(made.clone());
        }
        // Under the guard's name, an error is put down to the effect's line and not the loop's.
        let each_node = vm.compile(GUARD, include_str!("each_node.luau"))?;
        let made = (each_node, vm.lua.create_buffer_with_capacity(NODES_PER_CALL * size_of::<Node>())?);
        vm.lua.set_app_data(made.clone());
        Ok(made)
    }

    fn call(&self, function: &Function, args: impl IntoLuaMulti) -> Result<Value> {
        let mut allowance = self.time.allowance.get();
        let result = self.definition.vm.call(function, args, &mut allowance);
        self.time.allowance.set(allowance);
        if result.is_err() && allowance.left <= 0.0 {
            self.time.grant((self.time.granted_seconds.get() * SHARE_AFTER_OVERRUN).max(LEAST_SECONDS));
        }
        result.map_err(|error| match error.location.file.as_deref() {
            Some(GUARD) => Error { hint: error.hint, ..self.fault(&error.message) },
            _ => Error { message: error.message + &self.definition.hint, ..error },
        })
    }

    fn checked(&self, value: f64, node: Option<&Node>) -> Result<Option<f64>> {
        if (self.definition.behavior.gives.least()..=GREATEST).contains(&value) {
            Ok(Some(value))
        } else {
            Err(self.refusal(value, node.map(|node| node.cell)))
        }
    }

    fn wrong(&self, value: &str, cell: Option<[u32; 2]>) -> Error {
        let behavior = self.definition.behavior;
        let (gives, range) =
            (behavior.gives.name(), if behavior.is_material() { "from 0 to " } else { "within ±" });
        let place = cell.map(|cell| format!(" for cell {cell:?}")).unwrap_or_default();
        self.fault(&format!(
            "`{gives}` gave {value}{place}; it must give nil or a finite number {range}{GREATEST:e}"
        ))
    }
}

impl Formula for LuaFormula {
    fn evaluate(&self, t: f64, seed: u64, nodes: &[Node], values: &mut [Option<f64>]) -> Result<()> {
        // With a sequence of its own, it neither disturbs the script's nor has any to save.
        let random = &self.definition.vm.random;
        let outer = random.replace(fastrand::Rng::with_seed(seed));
        let outcome = if self.definition.behavior.per_node {
            self.for_each(t, nodes, values)
        } else {
            self.for_all(t).map(|value| values.fill(value))
        };
        random.replace(outer);
        outcome
    }

    fn refusal(&self, value: f64, cell: Option<[u32; 2]>) -> Error {
        self.wrong(&format!("{value:e}"), cell)
    }

    /// It is put down to the function's first line.
    fn fault(&self, problem: &str) -> Error {
        let info = self.definition.function.info();
        let (source, line) = (info.short_src.unwrap_or_default(), info.line_defined.unwrap_or(1).max(1));
        Error::invalid(format!("{problem}{}", self.definition.hint)).in_file(&source, line as u32)
    }
}
