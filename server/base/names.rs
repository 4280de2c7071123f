//! Names that users choose or mistype.

use super::{Error, Result};

/// What scene ids and the names of layers, effects and presets look like.
pub const PATTERN: &str = "^[A-Za-z0-9_-]{1,64}$";

pub fn is_valid(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// Refuses a `name` that does not match [`PATTERN`].
pub fn check(what: &str, name: &str) -> Result<()> {
    if is_valid(name) {
        return Ok(());
    }
    Err(Error::invalid(format!("{what} {} must be 1 to 64 letters, digits, `_` or `-`", quoted(name))))
}

/// Says that there is no `what` called `name`, which name is nearest, and which there are.
pub fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Error {
    Error::not_found(format!("there is no {what} {}{}", quoted(name), choices(name, known)))
}

/// The end of a sentence about a wrong `name`: the nearest of the `known` ones, then a list of them.
pub fn choices<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    const LISTED: usize = 40;
    let known: Vec<S> = known.into_iter().collect();
    let known: Vec<&str> = known.iter().map(S::as_ref).collect();
    if known.is_empty() {
        return String::new();
    }
    let typed = shortened(name, 64).to_lowercase();
    let likeness = |other: &str| strsim::jaro_winkler(&typed, &other.to_lowercase());
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let guess = nearest
        .filter(|nearest| likeness(nearest) > 0.7)
        .map(|nearest| format!("; did you mean `{nearest}`?"));
    let more = if known.len() > LISTED { ", …" } else { "" };
    format!(
        "{} (choose from {}{more})",
        guess.unwrap_or_default(),
        known[..known.len().min(LISTED)].join(", ")
    )
}

/// A user's text, made safe and short enough for a one-line message.
pub fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text, 80).replace(char::is_control, "\u{fffd}"))
}

/// At most `characters` of the text, with an ellipsis if there was more.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
