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
/// These give way to an effect of the same name.
const FURTHER_SETTINGS: [&str; 4] = ["averaging", "show", "cell_size", "unit"];
/// Each shape, and the numbers that follow it.
const SHAPES: [(&str, &[&str]); 5] = [
    ("node", &["column", "row"]),
    ("line", &["column", "row", "column", "row"]),
    ("rect", &["column", "row", "columns", "rows"]),
    ("circle", &["column", "row", "radius"]),
    ("ellipse", &["column", "row", "across", "down"]),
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
        let known = self.effects.names();
        let is_free = |key: &&str| known.iter().all(|name| name.to_lowercase() != *key);
        let settings: Vec<_> = SETTINGS
            .into_iter()
            .chain(FURTHER_SETTINGS.into_iter().filter(is_free).map(|key| (key, key)))
            .collect();
        for statement in statements(text) {
            let Some((_, key)) = settings.iter().find(|(keyword, _)| *keyword == statement.keyword) else {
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

        let mut list = Vec::new();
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
        } else if key == "unit" {
            statement.rest.into()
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
            let statements = SETTINGS
                .iter()
                .map(|(keyword, _)| *keyword)
                .chain(FURTHER_SETTINGS)
                .chain(known.iter().map(String::as_str));
            return Err(names::unknown("statement or effect", keyword, statements));
        };
        if first_word(rest).0.is_empty() {
            return Err(Error::invalid(format!(
                "`{kind}` needs a node index (row × columns + column) or a shape"
            )));
        }
        let mut rest = *rest;
        let mut effect = json!({ "type": kind, "at": read_place(&mut rest)? });
        let rest = rest.strip_prefix(':').unwrap_or(rest);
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
                "`{kind}` has {given} values after its place, but takes {most} (in order: place{listed})"
            )));
        }
        for (word, (name, schema)) in words(rest).zip(&parameters) {
            effect[name] = value(word, schema).map_err(|error| error.within(format_args!("`{name}`")))?;
        }
        Ok(effect)
    }
}

/// Takes a place off the front of `text`: an index, or the name of a shape and its numbers.
fn read_place(text: &mut &str) -> Result<Value> {
    let mut word = take_word(text).to_lowercase();
    let mut is_outside = false;
    while word == "outside" {
        (word, is_outside) = (take_word(text).to_lowercase(), !is_outside);
    }
    let mut place = match SHAPES.iter().find(|(name, _)| *name == word) {
        Some((name, parts)) => {
            let takes = format!("`{name}` takes {}", parts.join(", "));
            let numbers = parts.iter().map(|_| take_number(text).map_err(|error| error.within(&takes)));
            let numbers = Value::Array(numbers.collect::<Result<_>>()?);
            if *name == "node" { numbers } else { json!({ *name: numbers }) }
        }
        None if word == "polygon" => {
            let (mut corners, mut numbers) = (Vec::new(), text.split(':').next().unwrap_or_default());
            *text = &text[numbers.len()..];
            while !first_word(numbers).0.is_empty() {
                let within = |error: Error| {
                    error.within("`polygon` takes columns and rows, and a `:` before any parameters")
                };
                corners.push([
                    take_number(&mut numbers).map_err(within)?,
                    take_number(&mut numbers).map_err(within)?,
                ]);
            }
            json!({ "polygon": corners })
        }
        None if word.starts_with(char::is_alphabetic) || word.is_empty() => {
            return Err(names::unknown(
                "shape",
                &word,
                SHAPES.map(|(name, _)| name).into_iter().chain(["polygon", "outside"]),
            ));
        }
        None => match value(&word, &Value::Null)? {
            index if index.is_u64() => index,
            other => {
                return Err(Error::invalid(format!(
                    "a node index cannot be {other}; it must be a whole number from 0"
                )));
            }
        },
    };
    if word == "line" && first_word(text).0.eq_ignore_ascii_case("width") {
        take_word(text);
        place["width"] = take_number(text).map_err(|error| error.within("`width`"))?;
    }
    Ok(if is_outside { json!({ "outside": place }) } else { place })
}

/// It ends at a `:` too.
fn take_word<'a>(text: &mut &'a str) -> &'a str {
    let from = text.trim_start_matches(is_separator);
    let word = from.split(is_space_or_colon).next().unwrap_or_default().trim_end_matches(',');
    *text = from[word.len()..].trim_start_matches(is_separator);
    word
}

fn is_space_or_colon(letter: char) -> bool {
    letter == ':' || (letter != ',' && is_separator(letter))
}

fn take_number(text: &mut &str) -> Result<Value> {
    match take_word(text) {
        "" => Err(Error::invalid("a number is missing")),
        word => value(word, &Value::Null),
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
    match (schema["type"].get(0).unwrap_or(&schema["type"]).as_str(), word.to_lowercase().as_str()) {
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
