//! Says where in a scene's file an error lies.

use std::collections::HashMap;
use std::path::Path;

use serde_json::value::RawValue;

use super::Source;
use crate::base::{Error, Location, files, text};

impl Source {
    /// Makes an error that came of loading `file` start with `FILE:LINE`, as far as the line can be told.
    pub fn locate(mut error: Error, file: &Path) -> Error {
        let text =
            files::read(file).and_then(|bytes| Ok(text::decode(&bytes)?.into_owned())).unwrap_or_default();
        let is_json = text.trim_start().starts_with(['{', '[']);
        let is_this_file = |name: &str| name == "script" || file.file_name().is_some_and(|own| own == name);
        let Location { pointer, file: inner, line, .. } = &mut *error.location;
        let line = match inner {
            // With a pointer into JSON, it is a line of the text that is there.
            None if line.is_some() && !(is_json && pointer.is_some()) => *line,
            Some(name) if is_json => {
                if is_this_file(name) {
                    *name = "script".into();
                }
                Some(line_in_json(&text, pointer.as_deref().unwrap_or("/script")))
            }
            None if is_json => Some(line_in_json(&text, pointer.as_deref().unwrap_or_default())),
            _ => inner.take_if(|name| is_this_file(name)).and(*line),
        };
        match line {
            Some(line) => error.in_file(&file.display().to_string(), line),
            None => error.within(file.display()),
        }
    }
}

/// The line of the value that `pointer` names, or of the nearest one around it that is there.
fn line_in_json(text: &str, pointer: &str) -> u32 {
    let mut value = text.trim_start();
    for token in pointer.split('/').skip(1) {
        let key = token.replace("~1", "/").replace("~0", "~");
        let entry = || serde_json::from_str::<HashMap<String, &RawValue>>(value).ok()?.remove(&key);
        let item =
            || serde_json::from_str::<Vec<&RawValue>>(value).ok()?.get(key.parse::<usize>().ok()?).copied();
        let Some(inner) = entry().or_else(item) else { break };
        value = inner.get();
    }
    let offset = value.as_ptr().addr() - text.as_ptr().addr();
    1 + text[..offset].matches('\n').count() as u32
}
