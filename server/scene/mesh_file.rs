//! Reads a mesh file: one statement a line, which together describe one `mesh` layer.

use serde_json::{Value, json};

use super::Scene;
use crate::base::{Error, Limits, Object, Result, declare, limits, names};
use crate::layers::{self, KindInfo};

/// Each statement that sets a parameter, and that parameter.
const SETTINGS: [(&str, &str); 9] = [
    ("grid", "grid"),
    ("spring", "stiffness"),
    ("stiffness", "stiffness"),
    ("damping", "damping"),
    ("mass", "mass"),
    ("anchor", "anchor"),
    ("gravity", "gravity"),
    ("edges", "edges"),
    ("view", "view"),
];
/// The words that another word can follow at the start of a Lua script.
const LUA_OPENINGS: &str = "local function for if while repeat do return type export goto";

struct Statement<'a> {
    line: usize,
    /// In lower case.
    keyword: String,
    rest: &'a str,
}

/// Whether a text is a mesh file rather than Lua, in which no statement starts with `#`, or with a
/// name and then a number or another name.
pub fn recognises(text: &str) -> bool {
    let Some(Statement { keyword, rest, .. }) = statements(text).next() else { return text.contains('#') };
    let is_name = names::is_valid(&keyword) && keyword.starts_with(char::is_alphabetic);
    let has_value =
        rest.trim_start_matches(['-', '+']).starts_with(char::is_alphanumeric) && !rest.starts_with("--");
    let is_assignment = rest.contains('=') && !rest.starts_with(|first: char| first.is_ascii_digit());
    let has_heading = text.trim_start().starts_with('#') && !text.starts_with("#!");
    has_heading
        || (is_name && has_value && !is_assignment && LUA_OPENINGS.split(' ').all(|word| word != keyword))
}

impl Scene {
    /// The layer that a mesh file describes. An error starts `name:LINE:`.
    pub fn read_mesh_file(&self, name: &str, text: &str) -> Result<Object> {
        if text.trim_start().starts_with('#') && !text.contains('\n') {
            let hint = "if its line ends were lost, send it with `curl --data-binary`";
            return Err(Error::invalid("the mesh file is one comment line").hint(hint));
        }
        let (kind, at) = (layers::kind("mesh")?, |line: usize| {
            move |error: Error| error.in_body().outside_body().in_file(name, line as u32)
        });
        let (mut layer, mut effects, mut physics_line) = (Object::new(), Vec::new(), 1);
        for statement in statements(text) {
            let Some((_, key)) = SETTINGS.iter().find(|(keyword, _)| *keyword == statement.keyword) else {
                Limits::check("the number of effects", effects.len() + 1, limits().effects, "--max-effects")
                    .map_err(at(statement.line))?;
                effects.push(statement);
                continue;
            };
            let value = self.read_setting(kind, key, &statement).map_err(at(statement.line))?;
            layer.insert((*key).into(), value);
            if ["stiffness", "mass", "anchor"].contains(key) {
                physics_line = statement.line;
            }
        }
        self.try_layer(kind, layer.clone()).map_err(at(physics_line))?;

        let (known, mut list) = (self.effects.names(), Vec::new());
        for statement in &effects {
            let mut alone = layer.clone();
            let effect = self.read_effect(statement, &known).map_err(at(statement.line))?;
            alone.insert("effects".into(), json!([effect]));
            self.try_layer(kind, alone).map_err(|mut error| {
                error.message = error.message.replacen("`effects[0]`: ", "", 1);
                at(statement.line)(error)
            })?;
            list.push(effect);
        }
        layer.extend([("kind".into(), kind.name.into()), ("effects".into(), list.into())]);
        Ok(layer)
    }

    fn read_setting(&self, kind: &KindInfo, key: &str, statement: &Statement) -> Result<Value> {
        let is_grid = key == "grid";
        let rest = if is_grid {
            statement.rest.replace(['x', 'X', '×', ','], " ")
        } else {
            statement.rest.to_lowercase()
        };
        let schema = &kind.params["properties"][key];
        let values = words(&rest).map(|word| value(word, schema)).collect::<Result<Vec<_>>>()?;
        let value = match &values[..] {
            [_, _] if is_grid => values.into(),
            [value] if !is_grid => value.clone(),
            _ => {
                let wanted = if is_grid { "columns and rows, as in GRID 100 100" } else { "one value" };
                let (keyword, given) = (statement.keyword.to_uppercase(), values.len());
                return Err(Error::invalid(format!("{keyword} takes {wanted}, but has {given}")));
            }
        };
        let alone = Object::from_iter([(key.into(), value.clone())]);
        if is_grid { self.try_layer(kind, alone) } else { kind.complete(alone).map(drop) }.map(|()| value)
    }

    fn read_effect(&self, Statement { keyword, rest, .. }: &Statement, known: &[String]) -> Result<Value> {
        let Some(kind) = known.iter().find(|name| name.to_lowercase() == *keyword) else {
            let statements =
                SETTINGS.iter().map(|(keyword, _)| *keyword).chain(known.iter().map(String::as_str));
            return Err(names::unknown("statement or effect", keyword, statements));
        };
        let (node, rest) = first_word(rest);
        if node.is_empty() {
            return Err(Error::invalid(format!("`{kind}` needs a node index: row × columns + column")));
        }
        let index = value(node, &Value::Null)?;
        if !index.is_u64() {
            return Err(Error::invalid(format!(
                "a node index cannot be {index}; it must be a whole number from 0"
            )));
        }
        let mut effect = json!({ "type": kind, "at": index });
        let schema = self.effects.parameters(kind)?;
        let parameters = schema["properties"].as_object().cloned().unwrap_or_default();
        if parameters.values().any(|parameter| parameter["format"] == "expression") {
            let (key, expression) = first_word(rest);
            let (key, expression) = if parameters.contains_key(&key.to_lowercase()) {
                (key, expression)
            } else {
                ("height", rest)
            };
            effect[key.to_lowercase()] = expression.to_lowercase().into();
            return Ok(effect);
        }
        let (given, most) = (words(rest).count(), parameters.len());
        if given > most {
            let listed = parameters.keys().map(|name| format!(", {name}")).collect::<String>();
            return Err(Error::invalid(format!(
                "`{kind}` has {given} values after its node index, but takes {most} (in order: node{listed})"
            )));
        }
        for (word, (name, schema)) in words(rest).zip(&parameters) {
            effect[name] = value(word, schema).map_err(|error| error.within(format_args!("`{name}`")))?;
        }
        Ok(effect)
    }
}

fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    (1..).zip(text.lines()).filter_map(|(line, text)| {
        let (keyword, rest) = first_word(text.split('#').next().unwrap_or_default());
        (!keyword.is_empty()).then(|| Statement { line, keyword: keyword.to_lowercase(), rest })
    })
}

fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, ',' | ';' | '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// The first of [`words`], and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_matches(is_separator);
    let word = words(text).next().unwrap_or_default();
    (word, text[word.len()..].trim_start_matches(is_separator))
}

/// A comma between two digits stays in its word, since it may be a decimal comma.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|letter| letter != ',' && is_separator(letter));
    pieces.map(|word| word.trim_matches(',')).filter(|word| !word.is_empty())
}

/// A word as the type that `schema` gives; by default a number.
fn value(word: &str, schema: &Value) -> Result<Value> {
    match (schema["type"].as_str(), word.to_lowercase().as_str()) {
        (Some("string"), _) => Ok(word.into()),
        (Some("boolean"), "true" | "1") => Ok(true.into()),
        (Some("boolean"), "false" | "0") => Ok(false.into()),
        (Some("boolean"), _) => {
            Err(Error::invalid(format!("{} is neither true nor false", names::quoted(word))))
        }
        _ => match word.replace('−', "-").parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(declare::number(number)),
            _ => {
                let advice = if word.contains(',') {
                    "; write 0.5 or 1600, and put a space between values"
                } else {
                    ""
                };
                Err(Error::invalid(format!("{} is not a finite number{advice}", names::quoted(word))))
            }
        },
    }
}
