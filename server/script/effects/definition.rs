//! Reads the table that defines an effect, from a file or from `scene.effect`.

use std::rc::Rc;

use mlua::Function;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::{Error, Object, Result, declare, names};
use crate::layers::effect::{Behavior, Gives};
use crate::script::json::from_lua;
use crate::script::meter::Allowance;
use crate::script::vm::Vm;

/// `p.gravity` is the mesh's, and the rest stand beside the parameters in an effect.
const RESERVED: [&str; 4] = ["gravity", "type", "at", "id"];
/// `p`, `t`, `x` and `y`: a function that takes no more cannot look at its node's motion.
const ARGUMENTS_BEFORE_MOTION: u8 = 4;

pub struct Definition {
    pub info: EffectInfo,
    pub behavior: Behavior,
    pub function: Function,
    /// The text of an `equation`.
    pub expression: Option<String>,
    /// What to add to the report of a failure.
    pub hint: String,
    pub vm: Rc<Vm>,
}

/// A kind of effect for a mesh.
#[derive(Clone, Serialize, JsonSchema)]
pub struct EffectInfo {
    pub name: String,
    pub description: String,
    /// The JSON Schema of its parameters, in their order in a mesh file.
    pub params: Value,
}

/// The table, with `true` in the place of its function.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Table {
    #[schemars(length(max = 2000))]
    description: String,
    #[schemars(length(max = 256))]
    params: Vec<Parameter>,
    height: bool,
    force: bool,
    medium: bool,
    damping: bool,
    per_node: bool,
    solid: bool,
    clock: Clock,
    soft: bool,
    graded: bool,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Clock {
    #[default]
    Own,
    Scene,
}

#[derive(Deserialize, JsonSchema)]
struct Parameter {
    #[schemars(regex(pattern = names::PATTERN))]
    name: String,
    #[serde(default)]
    default: Value,
    min: Option<f64>,
    max: Option<f64>,
    slider: Option<[f64; 2]>,
    #[schemars(length(max = 2000))]
    description: Option<String>,
}

impl Definition {
    pub fn from_file(vm: &Rc<Vm>, name: &str, source: &str) -> Result<Self> {
        let file = format!("{name}.lua");
        // Whatever was loaded before it, a file draws the same random numbers.
        vm.random.borrow_mut().seed(0);
        let table = vm.call(&vm.compile(&file, source)?, (), &mut Allowance::load())?;
        let line = (1..)
            .zip(source.lines())
            .filter(|(_, line)| line.starts_with("return"))
            .last()
            .map_or(1, |(line, _)| line);
        Self::read(vm, name, &table).map_err(|error| vm.sources.at_key(error, &file, line))
    }

    pub fn read(vm: &Rc<Vm>, name: &str, table: &mlua::Value) -> Result<Self> {
        let Some(table) = table.as_table() else {
            let got = table.type_name();
            return Err(Error::invalid(format!(
                "an effect is a table with a `height` or `force` function, or a `medium` or `damping` one, not {got}"
            )));
        };
        let (plain, mut functions) = (vm.lua.create_table()?, Vec::new());
        for (key, value) in table.pairs::<mlua::Value, mlua::Value>().flatten() {
            let gives = Gives::ALL
                .map(Gives::name)
                .into_iter()
                .find(|name| key.as_string().is_some_and(|key| key == name));
            if let (Some(gives), None) = (gives, value.as_function()) {
                return Err(Error::invalid(format!(
                    "`{gives}` must be a function, not {}",
                    value.type_name()
                )));
            }
            functions.extend(value.as_function().cloned());
            plain.raw_set(key, if value.is_function() { mlua::Value::Boolean(true) } else { value })?;
        }
        let table: Table = declare::parse(from_lua("an effect", &mlua::Value::Table(plain))?)?;
        let stated = Gives::ALL.into_iter().zip([table.height, table.force, table.medium, table.damping]);
        let stated: Vec<_> = stated.filter_map(|(gives, is_stated)| is_stated.then_some(gives)).collect();
        let (Ok([function]), &[gives]) = (<[Function; 1]>::try_from(functions), &stated[..]) else {
            return Err(Error::invalid(
                "an effect needs one function: `height` or `force`, or else `medium` or `damping`",
            ));
        };
        let behavior = table.behavior(gives, &function)?;
        let info =
            EffectInfo { name: name.into(), description: table.description, params: schema(table.params)? };
        Ok(Self { info, behavior, function, expression: None, hint: String::new(), vm: vm.clone() })
    }
}

impl Table {
    fn behavior(&self, gives: Gives, function: &Function) -> Result<Behavior> {
        let (&Self { solid, per_node, soft, graded, .. }, arguments) = (self, function.info());
        let behavior = Behavior {
            senses: per_node && (arguments.is_vararg || arguments.num_params > ARGUMENTS_BEFORE_MOTION),
            on_scene_clock: self.clock == Clock::Scene,
            solid,
            per_node,
            soft,
            graded,
            ..Behavior::plain(gives)
        };
        let misuses = [
            ("solid", solid && behavior.is_material(), "a `height` or a `force`"),
            (
                "soft",
                soft && (gives != Gives::Force || per_node || solid),
                "a `force` that is neither `per_node` nor `solid`",
            ),
            ("graded", graded && gives != Gives::Damping, "`damping`"),
        ];
        match misuses.into_iter().find(|(_, is_misused, _)| *is_misused) {
            Some((key, _, what)) => Err(Error::invalid(format!("only {what} can be `{key}`")).at(key)),
            None => Ok(behavior),
        }
    }
}

impl EffectInfo {
    /// Checks an effect's values, and gives them in order with every default filled in.
    pub fn complete(&self, values: &Object) -> Result<Object> {
        let mut given = Value::Object(values.clone());
        declare::conform(&mut given, &self.params)
            .map_err(|error| error.within(format_args!("effect `{}`", self.name)))?;
        let properties = self.params["properties"].as_object().into_iter().flatten();
        let value = |(name, property): (&String, &Value)| {
            Some((name.clone(), given.get(name).or(property.get("default"))?.clone()))
        };
        Ok(properties.filter_map(value).collect())
    }
}

fn schema(params: Vec<Parameter>) -> Result<Value> {
    let (mut properties, mut required) = (Object::new(), Vec::new());
    for Parameter { name, mut default, min, max, slider, description } in params {
        if RESERVED.contains(&&*name) {
            let reserved = RESERVED.join(", ");
            return Err(Error::invalid(format!(
                "a parameter cannot be called `{name}`; these names are taken: {reserved}"
            )));
        }
        let kind = match default {
            Value::Null | Value::Number(_) => json!("number"),
            Value::Bool(_) => json!("boolean"),
            Value::String(_) => json!("string"),
            Value::Array(_) | Value::Object(_) => json!(["array", "object"]),
        };
        let mut property = declare::to_object(&json!({
            "type": kind, "default": default, "minimum": min, "maximum": max, "x-slider": slider, "description": description,
        }));
        property.retain(|_, value| !value.is_null());
        let property = Value::Object(property);
        if default.is_null() {
            required.push(name.clone());
        } else {
            declare::conform(&mut default, &property)
                .map_err(|error| error.within(format_args!("the default of `{name}`")))?;
        }
        if properties.insert(name.clone(), property).is_some() {
            return Err(Error::invalid(format!("two parameters are called `{name}`")));
        }
    }
    Ok(
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false }),
    )
}
