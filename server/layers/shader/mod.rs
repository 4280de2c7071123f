//! The `shader` layer: the user's own GLSL, as Shadertoy runs it.

mod compiler;
mod draw;
mod params;
mod program;
mod tiles;

use std::sync::Arc;

pub use compiler::{COMMAND as SHADER_COMPILER_COMMAND, run as run_shader_compiler};
use params::{Input, Params};
use program::Program;

use super::needs::PictureNeed;
use super::{Env, Kind, Link, Needs, Origin, Purpose};
use crate::assets::AssetKind;
use crate::base::{Error, Limits, Result, limits, names};
use crate::glsl::{Channel, Source};
use crate::render::{BUILT_IN, Drawable};

/// They share a block of uniforms, which every adapter allows 16 kB.
const MOST_CONSTANTS: usize = 1000;

pub struct Shader {
    params: Params,
    program: Arc<Program>,
}

impl Kind for Shader {
    const NAME: &'static str = "shader";
    type Params = Params;
    type Prepared = Arc<Program>;

    fn check(params: &Params, env: &Env) -> Result<(Needs, Arc<Program>)> {
        let (mut needs, length) = (Needs::default(), params.code.chars().count());
        Limits::check("the length of `code`", length, limits().shader_length, "--max-shader-length")
            .map_err(|error| error.at("code"))?;
        let most_constants = limits().constants.min(MOST_CONSTANTS);
        Limits::check("the number of `constants`", params.constants.len(), most_constants, "--max-constants")
            .map_err(|error| error.at("constants"))?;
        let channels = params.inputs.iter().enumerate().map(|(index, input)| need(input, index, &mut needs));
        let constants =
            params.constants.iter().map(|(name, value)| Ok((checked_name(name)?, value.numbers().len())));
        let source = Source {
            code: params.code.clone(),
            constants: constants.collect::<Result<_>>()?,
            channels: channels.collect::<Result<_>>()?,
        };
        let program = Program::of(source, &env.workspace)?;
        Ok((Needs { bytes: program.bytes(), ..needs }, program))
    }

    fn new(params: Params, program: Arc<Program>, _: &Env) -> Self {
        Self { params, program }
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn configure(&mut self, params: Params, program: Arc<Program>, _: &Env) {
        *self = Self { params, program };
    }

    fn step(&mut self, _: u32, _: &Env) -> bool {
        self.program.uses_time
    }

    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>> {
        Some(Box::new(draw::ShaderDrawable::new(self, env)?))
    }
}

/// Adds the picture or the link that an input needs.
fn need(input: &Input, index: usize, needs: &mut Needs) -> Result<Channel> {
    let origin = |key| Origin::new(&["inputs", &index.to_string(), key]);
    match input {
        Input::Below => Ok(Channel::Below),
        Input::Picture(name) => {
            needs.pictures.push(PictureNeed {
                kind: AssetKind::Picture,
                origin: origin("picture"),
                name: name.clone(),
                built_in: &BUILT_IN,
            });
            Ok(Channel::Picture)
        }
        Input::Field(path) => {
            let (layer, field) = path.split_once('.').ok_or_else(|| {
                let path = names::quoted(path);
                origin("field")
                    .blame(Error::invalid(format!("{path} must be a layer and its field, as `pond.height`")))
            })?;
            needs.links.push(Link {
                origin: origin("field"),
                layer: layer.into(),
                purpose: Purpose::Reads(field.into()),
            });
            Ok(Channel::Field)
        }
    }
}

fn checked_name(name: &str) -> Result<String> {
    let is_identifier = names::is_valid(name)
        && !name.contains('-')
        && !name.starts_with(|letter: char| letter.is_ascii_digit());
    let wrong =
        || Error::invalid("a name in GLSL is up to 64 letters, digits or `_`, and starts with no digit");
    is_identifier.then(|| name.into()).ok_or_else(|| Origin::new(&["constants", name]).blame(wrong()))
}
