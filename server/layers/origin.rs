//! Where something was stated, so that a refusal can point there.

use std::fmt::{self, Display, Formatter};

use crate::base::{Error, Result};
use crate::expression::{self, Formula, Graph, Parsed, Scope};

/// A place in a layer's parameters or an action's arguments.
#[derive(Clone)]
pub struct Origin {
    /// The keys that lead there.
    path: Vec<String>,
    /// In the formula that is there.
    column: Option<u32>,
}

impl Origin {
    pub fn new(path: &[&str]) -> Self {
        Self { path: path.iter().map(|&key| key.into()).collect(), column: None }
    }

    pub fn at_column(&self, column: Option<u32>) -> Self {
        Self { column, ..self.clone() }
    }

    /// Gives an error this pointer and column.
    pub fn point(&self, error: Error) -> Error {
        let error = self.path.iter().rev().fold(error.in_body(), Error::at);
        self.column.into_iter().fold(error, Error::at_column)
    }

    /// Like [`Origin::point`], for an error that does not say so in words yet.
    pub fn blame(&self, error: Error) -> Error {
        self.point(error.within(self))
    }

    /// Parses the formula that is here.
    pub fn parse(&self, formula: &Formula, scope: &Scope, graph: &mut Graph) -> Result<Parsed> {
        let parsed = expression::parse(&formula.text(), scope, graph);
        parsed.map_err(|error| self.at_column(error.location.column).blame(error))
    }
}

impl Display for Origin {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        write!(formatter, "`{}`", self.path.join("."))?;
        self.column.iter().try_for_each(|column| write!(formatter, " at column {column}"))
    }
}
