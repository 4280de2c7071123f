//! The small languages of `--step`, `--field` and `--set`, read against the layer's schemas.

use serde_json::Value;

use super::ERODE;
use crate::base::declare::{self, Modes};
use crate::base::{Error, Limits, Object, Result, limits, names};
use crate::cli::output::{Output, expected, split_options};
use crate::layers::{FieldInfo, KindInfo};

/// `METHOD[,KEY=VALUE…]` as the arguments of the action.
pub fn step(terrain: &KindInfo, text: &str) -> Result<Value> {
    let schema = terrain.action(ERODE)?.args;
    let (method, mut pairs) = split_options(text);
    pairs.extend(Modes::of(schema).map(|modes| (modes.tag.to_owned(), method)));
    let mut args = declare::from_pairs(pairs, schema);
    let checked = declare::conform(&mut args, schema).and_then(|()| {
        let iterations = args["iterations"].as_u64().unwrap_or(0);
        Limits::check("`iterations`", iterations, limits().iterations.into(), "--max-iterations")
    });
    checked.map(|()| args).map_err(|error| error.within(format!("--step {}", names::quoted(text))))
}

/// `KEY=VALUE` as a patch for parameters of that `schema`, where `a.b` is the key `b` inside `a`.
pub fn setting(schema: &Value, text: &str) -> Result<Object> {
    let (key, value) = text.split_once('=').ok_or_else(|| expected("KEY=VALUE", text))?;
    Ok(match key.split_once('.') {
        Some((outer, _)) => {
            let inner = setting(&schema["properties"][outer], &text[outer.len() + 1..])?;
            Object::from_iter([(outer.into(), inner.into())])
        }
        None => declare::to_object(&declare::from_pairs([(key.into(), value.into())], schema)),
    })
}

/// `NAME=FILE[,KEY=VALUE…]`. The file is laid out like that of the `height`, so that the two line up.
pub fn field(terrain: &KindInfo, text: &str, height: &Output) -> Result<(&'static str, Output)> {
    let named = |error: Error| error.within("--field");
    let (name, file) = text.split_once('=').ok_or_else(|| named(expected("NAME=FILE", text)))?;
    let name = &*FieldInfo::find(terrain.fields, terrain.name, name).map_err(named)?.name;
    let tiles = height.tiles.filter(|_| file.contains("%x") || file.contains("%y"));
    let output = Output::parse(name, file, tiles, |options, format, stated| {
        height.options.engine.inspect(|&engine| options.accompany(engine, format));
        options.companion_of.take_if(|_| options.size.is_some());
        options.size = options.size.or(height.options.size);
        options.endian = options.endian.or(height.options.endian.filter(|_| format.is_headerless()));
        options.flip |= height.options.flip && !stated.contains(&"flip");
    })?;
    Ok((name, output))
}
