//! The small languages of `--step`, `--field` and `--set`, read against the layer's schemas.

use serde_json::Value;

use super::ERODE;
use crate::base::declare::{self, Modes};
use crate::base::{Error, Limits, Object, Result, limits, names};
use crate::cli::maps::Output;
use crate::formats::field::{Engine, ExportEncoding, ExportOptions, Format};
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

/// A further field to write.
pub struct FieldOutput {
    pub name: &'static str,
    pub output: Output,
}

impl FieldOutput {
    /// Reads `NAME=FILE[,KEY=VALUE…]`. The file is laid out like that of the `height`, so that the two line up.
    pub fn parse(terrain: &KindInfo, text: &str, height: &Output) -> Result<Self> {
        let named = |error: Error| error.within("--field");
        let (name, rest) = text.split_once('=').ok_or_else(|| named(expected("NAME=FILE", text)))?;
        let name = &*FieldInfo::find(terrain.fields, terrain.name, name).map_err(named)?.name;
        let (file, pairs) = split_options(rest);
        let is_flip_stated = pairs.iter().any(|(key, _)| key == "flip");
        let mut options: ExportOptions = declare::parse_pairs(pairs).map_err(named)?;
        let format = Format::from_path(file.as_ref()).map_err(|error| error.within(&file))?;
        let suits_engine = |engine: &Engine| match options.encoding {
            None => engine.reads(format),
            Some(encoding) => matches!(encoding, ExportEncoding::Normal | ExportEncoding::Hillshade),
        };
        options.engine = options.engine.or(height.options.engine.filter(suits_engine));
        options.endian = options.endian.or(height.options.endian.filter(|_| format.is_headerless()));
        options.flip |= height.options.flip && !is_flip_stated;
        Ok(Self { name, output: Output::new(file.into(), options)? })
    }
}

/// Splits `HEAD,KEY=VALUE,…`. A comma that starts no `KEY=` belongs to what is before it, as in `range=0,1`.
fn split_options(text: &str) -> (String, Vec<(String, String)>) {
    let mut pieces = text.split(',');
    let (mut head, mut pairs) =
        (pieces.next().unwrap_or_default().to_owned(), Vec::<(String, String)>::new());
    for piece in pieces {
        match piece.split_once('=') {
            Some((key, value)) => pairs.push((key.trim().into(), value.into())),
            None => pairs.last_mut().map_or(&mut head, |(_, value)| value).extend([",", piece]),
        }
    }
    (head, pairs)
}

fn expected(form: &str, text: &str) -> Error {
    Error::invalid(format!("expected {form}, not {}", names::quoted(text)))
}
