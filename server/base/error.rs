//! The one error type: a sentence for the user, and the class that picks an HTTP status.

use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something was refused or failed.
#[derive(Clone, Debug)]
pub struct Error {
    pub fault: Fault,
    /// One line that names the cause and, where there is one, the fix.
    pub detail: String,
    /// The layer at fault, so that a script can point to the line that declared it.
    pub layer: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The input could not be parsed at all.
    Unreadable,
    Unauthorized,
    Forbidden,
    NotFound,
    Conflict,
    /// The input passes a limit.
    TooLarge,
    /// The input parsed, but is wrong.
    Invalid,
    /// The server is full, or cannot do this here or now.
    Unavailable,
}

impl Error {
    pub fn new(fault: Fault, detail: impl Into<String>) -> Self {
        Self { fault, detail: detail.into(), layer: None }
    }

    pub fn unreadable(detail: impl Into<String>) -> Self {
        Self::new(Fault::Unreadable, detail)
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(Fault::NotFound, detail)
    }

    pub fn conflict(detail: impl Into<String>) -> Self {
        Self::new(Fault::Conflict, detail)
    }

    pub fn too_large(detail: impl Into<String>) -> Self {
        Self::new(Fault::TooLarge, detail)
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(Fault::Invalid, detail)
    }

    pub fn unavailable(detail: impl Into<String>) -> Self {
        Self::new(Fault::Unavailable, detail)
    }

    /// Puts the file, layer or key that the error is about in front of it.
    pub fn within(mut self, context: impl Display) -> Self {
        self.detail = format!("{context}: {}", self.detail);
        self
    }

    /// A missing thing that a request's *body* names makes the body wrong, not the route absent.
    pub fn in_body(mut self) -> Self {
        if self.fault == Fault::NotFound {
            self.fault = Fault::Invalid;
        }
        self
    }

    /// Describes a caught panic.
    pub fn from_panic(panic: &(dyn std::any::Any + Send)) -> Self {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let words: Vec<_> = text.unwrap_or("no message").split_whitespace().collect();
        Self::unavailable(format!("internal error: {}", words.join(" ")))
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.detail)
    }
}

impl std::error::Error for Error {}
