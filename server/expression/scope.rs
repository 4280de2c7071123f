//! The names that a formula may use.

use std::f64::consts::PI;

use super::lexer::{KEYWORDS, is_in_name};
use super::{Graph, Id, Source};
use crate::base::{Error, Result, names};

const BUILT_IN: [&str; 6] = ["x", "y", "columns", "rows", "t", "pi"];

pub struct Scope {
    pub(super) names: Vec<(String, Id)>,
    /// The layer that the formula belongs to. `None` allows only what Luau itself has.
    pub(super) layer: Option<String>,
    /// The distance from one cell to the next.
    pub(super) spacing: f64,
}

impl Scope {
    /// The whole language, for a `layer` with a grid of this size and these fields.
    pub fn of_layer<'a>(
        graph: &mut Graph,
        layer: &str,
        size: [u32; 2],
        spacing: f64,
        fields: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut scope = Self { names: Vec::new(), layer: Some(layer.into()), spacing };
        for field in fields {
            scope.define(field, graph.input(Source::Own(field.into())));
        }
        let [x, y] = graph.cell().map(|along| graph.scale(along, spacing));
        let [columns, rows] = size.map(|side| graph.number(side.into()));
        for (name, id) in BUILT_IN.into_iter().zip([x, y, columns, rows, graph.time(), graph.number(PI)]) {
            scope.define(name, id);
        }
        scope
    }

    /// Only what means the same in Luau, with the names of `math` in scope.
    pub fn of_luau(graph: &mut Graph) -> Self {
        Self { names: vec![("pi".into(), graph.number(PI))], layer: None, spacing: 1.0 }
    }

    /// A name may have one dot in it.
    pub fn define(&mut self, name: &str, id: Id) {
        self.names.push((name.into(), id));
    }

    pub(super) fn find(&self, name: &str) -> Option<Id> {
        self.names.iter().find(|(known, _)| known == name).map(|(_, id)| *id)
    }
}

/// Refuses a name for a field or a constant that a formula could not use.
pub fn check_name(name: &str) -> Result<()> {
    let is_word = name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_in_name);
    let problem = if !is_word || name.len() > 64 {
        "it must be 1 to 64 letters, digits or `_`, and not start with a digit"
    } else if BUILT_IN.contains(&name) || KEYWORDS.contains(&name) {
        "it already means something in a formula"
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("{} cannot be a name; {problem}", names::quoted(name))))
}
