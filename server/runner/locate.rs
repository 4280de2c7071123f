//! Says where in a scene's file an error lies.

use std::path::Path;

use super::Source;
use crate::base::{Error, files, text};

impl Source {
    /// Makes an error that came of loading `file` start with `FILE:LINE`, as far as the line can be told.
    pub fn locate(mut error: Error, file: &Path) -> Error {
        let own_name = format!("{}:", file.file_name().unwrap_or_default().display());
        let prefixes = [&own_name, "script:", "line "];
        let numbered = prefixes
            .into_iter()
            .find_map(|prefix| error.detail.strip_prefix(prefix))
            .filter(|rest| leading_number(rest).is_some());
        let text =
            files::read(file).and_then(|bytes| Ok(text::decode(&bytes)?.into_owned())).unwrap_or_default();
        let is_json = text.trim_start().starts_with(['{', '[']);
        let place = match numbered {
            Some(rest) if is_json => {
                format!("{}: script:{rest}", line_with(&text, &["\"script\""]).unwrap_or(1))
            }
            Some(rest) => rest.into(),
            None if is_json => format!("{}: {error}", line_in_json(&text, &error)),
            None => format!(" {error}"),
        };
        error.detail = format!("{}:{place}", file.display());
        error
    }
}

/// The parser says where it stopped. A wrong value is sought by its key and its text, or by the key alone.
fn line_in_json(text: &str, error: &Error) -> usize {
    let after = |words: &str| error.detail.split_once(words).map(|(_, rest)| rest);
    let value = after(" cannot be ").and_then(|rest| rest.split([';', ' ']).next()).unwrap_or_default();
    let quoted = error.detail.split('`').skip(1).step_by(2).skip(error.layer.is_some().into());
    let names: Vec<_> = quoted
        .filter_map(|path| Some(format!("\"{}\"", path.rsplit('.').next()?.split('[').next()?)))
        .collect();
    // A name that was not found, such as an asset's, is quoted after its key.
    let parts: Vec<_> = names.iter().take(2).map(String::as_str).collect();
    let by_key = |key: &&str| line_with(text, &[key, value]).or_else(|| line_with(text, &[key]));
    let stopped_at = after(" at line ").and_then(leading_number);
    stopped_at
        .or_else(|| line_with(text, &parts))
        .filter(|_| value.is_empty())
        .or_else(|| parts.iter().find_map(by_key))
        .unwrap_or(1)
}

fn line_with(text: &str, parts: &[&str]) -> Option<usize> {
    Some(text.lines().position(|line| parts.iter().all(|part| line.contains(part)))? + 1)
}

fn leading_number(text: &str) -> Option<usize> {
    text.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}
