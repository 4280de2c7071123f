//! The `text` layer. Its words are typeset once for the scene, and their outlines filled once for each stream.

mod coverage;
mod draw;
mod mask;
mod outlines;
mod params;
mod typeset;

use std::cell::OnceCell;
use std::sync::Arc;

use params::Params;
use serde_json::json;
use typeset::Typeset;

use super::{Env, Kind, Needs};
use crate::base::{Limits, Object, Result, declare, limits};
use crate::formats::font::Font;
use crate::render::Drawable;

/// What typesetting takes while it runs: the fonts' tables, and then so much for each character.
const TYPESETTING_BYTES: u64 = 256 << 10;
const CHARACTER_BYTES: u64 = 1 << 10;

pub struct Text {
    params: Params,
    font: Option<Arc<Font>>,
    /// Made when it is first wanted, so that a script may change the text many times in a tick.
    typeset: OnceCell<Result<Arc<Typeset>>>,
}

impl Kind for Text {
    const NAME: &'static str = "text";
    type Params = Params;
    type Prepared = ();

    fn check(params: &Params, _: &Env) -> Result<(Needs, ())> {
        let length = params.text.chars().count();
        Limits::check("the length of `text`", length, limits().text_length as usize, "--max-text-length")
            .map_err(|error| error.at("text"))?;
        Ok((Needs::bytes(TYPESETTING_BYTES + CHARACTER_BYTES * length as u64).font("font", &params.font), ()))
    }

    fn new(params: Params, (): (), env: &Env) -> Self {
        Self { font: env.font(&params.font), params, typeset: OnceCell::new() }
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn configure(&mut self, params: Params, (): (), env: &Env) {
        let font = env.font(&params.font);
        if typeset::key(&params, font.as_deref()) != typeset::key(&self.params, self.font.as_deref()) {
            self.typeset.take();
        }
        (self.params, self.font) = (params, font);
    }

    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>> {
        let typeset = self.typeset(env).as_ref().ok()?.clone();
        Some(Box::new(draw::TextDrawable::new(typeset, &self.params, env)))
    }

    fn status(&self, env: &Env) -> Object {
        declare::to_object(&match self.typeset(env) {
            Ok(typeset) => {
                let extent = typeset.extent.map(|ems| (100.0 * ems * self.params.size).round() / 100.0);
                json!({ "lines": typeset.lines, "extent": extent, "missing": typeset.missing })
            }
            Err(error) => json!({ "error": error.to_string() }),
        })
    }
}

impl Text {
    fn typeset(&self, env: &Env) -> &Result<Arc<Typeset>> {
        self.typeset.get_or_init(|| Typeset::new(&self.params, self.font.clone(), &env.workspace.account))
    }
}
