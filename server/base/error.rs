//! The one error type: what is wrong, where, and the class that picks an HTTP status.
//!
//! Its parts stay apart until an edge words them. `Display` gives all of them in one line.

use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something was refused or failed.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub fault: Fault,
    /// One line that names the cause and, where there is one, the fix. It names no flag or route.
    pub message: String,
    /// The flag or route that an operator or a programmer would want to know of.
    pub hint: Option<String>,
    pub location: Box<Location>,
}

/// As much as is known of where a mistake lies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Location {
    /// RFC 6901: into `layer` if there is one, else into the JSON that was given.
    pub pointer: Option<String>,
    /// The layer at fault, until whoever knows where that was stated has said so.
    pub layer: Option<String>,
    /// The script or file that `line` is in.
    pub file: Option<String>,
    /// Both count from 1.
    pub line: Option<u32>,
    pub column: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The input could not be parsed at all.
    Unreadable,
    Unauthorized,
    Forbidden,
    NotFound,
    Conflict,
    /// What the request took for granted is not so.
    Outdated,
    /// The input passes a limit.
    TooLarge,
    /// The input parsed, but is wrong.
    Invalid,
    /// The server is full, or cannot do this here or now.
    Unavailable,
}

impl Error {
    pub fn new(fault: Fault, message: impl Into<String>) -> Self {
        Self { fault, message: message.into(), hint: None, location: Box::default() }
    }

    pub fn unreadable(message: impl Into<String>) -> Self {
        Self::new(Fault::Unreadable, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(Fault::NotFound, message)
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(Fault::Conflict, message)
    }

    pub fn too_large(message: impl Into<String>) -> Self {
        Self::new(Fault::TooLarge, message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Fault::Invalid, message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(Fault::Unavailable, message)
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Says that it lies under this key or index. Call it for the innermost one first.
    pub fn at(mut self, key: impl Display) -> Self {
        let key = key.to_string().replace('~', "~0").replace('/', "~1");
        self.location.pointer = Some(format!("/{key}{}", self.location.pointer.take().unwrap_or_default()));
        self
    }

    /// Says that it is not in the JSON that was given, whatever else it may point into.
    pub fn outside_body(mut self) -> Self {
        (self.location.pointer, self.location.layer) = (None, None);
        self
    }

    /// Says which line it comes of. A line of another file that it had becomes part of the message.
    pub fn in_file(mut self, file: &str, line: u32) -> Self {
        if self.location.file.as_ref().is_some_and(|inner| inner != file) {
            self.message = self.without_hint();
        }
        (self.location.file, self.location.line) = (Some(file.into()), Some(line));
        self
    }

    pub fn at_column(mut self, column: u32) -> Self {
        self.location.column = Some(column);
        self
    }

    /// The wording for people who have neither a command line nor a program, as in the studio.
    pub fn without_hint(&self) -> String {
        match &*self.location {
            Location { file: Some(file), line: Some(line), .. } => format!("{file}:{line}: {}", self.message),
            _ => self.message.clone(),
        }
    }

    /// Puts the file, layer or key that the error is about in front of it.
    pub fn within(mut self, context: impl Display) -> Self {
        self.message = format!("{context}: {}", self.message);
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
        formatter.write_str(&self.without_hint())?;
        self.hint.iter().try_for_each(|hint| write!(formatter, " ({hint})"))
    }
}

impl std::error::Error for Error {}
