//! Binds what a shader reads, and draws it.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::TextureFormat::R32Float;

use super::params::Input;
use super::program::Program;
use super::{Shader, tiles};
use crate::base::Result;
use crate::base::budget::Account;
use crate::compute::{Field, Frozen};
use crate::device::{Bind, Gpu, Owner, Recorder, Texture};
use crate::glsl::{CHANNELS, Channel, Source};
use crate::layers::Env;
use crate::render::{BUILT_IN, COLOR, Canvas, Drawable, Picture, built_in_picture, key_of, with_mipmaps};

/// The names under which the canvas keeps each channel's picture.
const PICTURES: [&str; 4] = ["picture 0", "picture 1", "picture 2", "picture 3"];

pub struct ShaderDrawable {
    program: Arc<Program>,
    given: Given,
    constants: Vec<[f32; 4]>,
    inputs: Vec<Bound>,
    has_alpha: bool,
}

enum Bound {
    Below,
    /// An index into [`BUILT_IN`].
    BuiltIn(usize),
    Asset(Arc<Picture>),
    Field(Frozen),
}

/// Its twin is in `server/glsl/prelude.glsl`, where the constants follow it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Given {
    size: [f32; 2],
    time: f32,
    tick_rate: f32,
    mouse: [f32; 4],
    tick: [i32; 4],
    /// Width, height, 1, and the last mip level.
    channel_sizes: [[f32; 4]; 4],
}

impl Given {
    fn with_constants(&self, constants: &[[f32; 4]]) -> Vec<u8> {
        // GLSL has no empty arrays.
        let constants = if constants.is_empty() { &[[0.0; 4]] } else { constants };
        [bytemuck::bytes_of(self), bytemuck::cast_slice(constants)].concat()
    }
}

impl ShaderDrawable {
    pub fn new(Shader { params, program }: &Shader, env: &Env) -> Option<Self> {
        let inputs: Vec<_> =
            params.inputs.iter().map(|input| Bound::new(input, env)).collect::<Option<_>>()?;
        let four = |numbers: &[f64]| std::array::from_fn(|index| *numbers.get(index).unwrap_or(&0.0) as f32);
        let given = Given {
            size: env.size.map(|side| side as f32),
            time: env.time() as f32,
            tick_rate: env.tick_rate as f32,
            mouse: four(&params.mouse),
            tick: [env.tick as i32 & i32::MAX, 0, 0, 0],
            channel_sizes: std::array::from_fn(|index| inputs.get(index).map_or([0.0; 4], |it| it.size(env))),
        };
        let constants = params.constants.values().map(|constant| four(constant.numbers())).collect();
        Some(Self { program: program.clone(), given, constants, inputs, has_alpha: params.alpha })
    }
}

impl Bound {
    fn new(input: &Input, env: &Env) -> Option<Self> {
        Some(match input {
            Input::Below => Self::Below,
            Input::Picture(name) => match env.pictures.get(name).and_then(|asset| asset.picture()) {
                Some(picture) => Self::Asset(picture.clone()),
                None => Self::BuiltIn(BUILT_IN.iter().position(|known| known == name)?),
            },
            Input::Field(path) => {
                let (layer, field) = path.split_once('.')?;
                let frozen = |field: &Field| match field.size().contains(&0) {
                    // A table can be empty, which a texture cannot.
                    true => Field::filled(&env.workspace, [1, 1], 0.0).freeze(),
                    false => field.freeze(),
                };
                Self::Field(env.linked(layer, field)?.with(frozen))
            }
        })
    }

    /// See [`Given::channel_sizes`]. What is below has the scene's size, whatever the frame's.
    fn size(&self, env: &Env) -> [f32; 4] {
        let ([width, height], levels) = match self {
            Self::Below => (env.size, 1),
            Self::BuiltIn(_) => (env.size, Texture::levels(env.size)),
            Self::Asset(picture) => (picture.size(), Texture::levels(picture.size())),
            Self::Field(field) => (field.size, 1),
        };
        [width, height, 1, levels - 1].map(|number| number as f32)
    }

    fn texture(&self, index: usize, canvas: &mut Canvas, below: &Texture) -> Texture {
        let area = canvas.scene_size;
        match self {
            Self::Below => below.clone(),
            Self::BuiltIn(which) => canvas.keep(PICTURES[index], key_of(BUILT_IN[*which]), |canvas| {
                let picture = built_in_picture(&canvas.recorder, *which, area, area.map(|side| side as u32));
                with_mipmaps(&canvas.recorder, &picture)
            }),
            Self::Asset(picture) => canvas.keep(PICTURES[index], picture.id, |canvas| {
                with_mipmaps(&canvas.recorder, &picture.texture(&canvas.recorder, [1.0; 2]))
            }),
            Self::Field(field) => field.texture(canvas, CHANNELS[index]),
        }
    }
}

impl Drawable for ShaderDrawable {
    fn draw(&self, canvas: &mut Canvas) {
        let (below, target) = canvas.replace();
        let channels: Vec<_> = self
            .inputs
            .iter()
            .enumerate()
            .map(|(index, input)| input.texture(index, canvas, &below))
            .collect();
        let given = self.given.with_constants(&self.constants);
        let binds = binds(&given, &channels, &below);
        let pass =
            tiles::Pass { program: &self.program, binds: &binds, target: &target, has_alpha: self.has_alpha };
        if let Err(trouble) = pass.draw(canvas, &below) {
            canvas.complain(trouble);
        }
    }

    fn looks_below(&self) -> bool {
        self.inputs.iter().any(|input| matches!(input, Bound::Below))
    }
}

/// Draws a few pixels and waits for them, by which time the driver has compiled all that it will.
pub fn rehearse(gpu: &'static Gpu, program: &Program, source: &Source) -> Result<()> {
    let recorder = Recorder::new(gpu, Owner::Painter, Account::default());
    // Sides that are powers of two would give it less to compile.
    let texture = |format| recorder.texture("rehearsal", [3, 3], format);
    let channels = source.channels.iter().map(|channel| match channel {
        Channel::Below => texture(COLOR),
        Channel::Picture => recorder.texture_with_levels("rehearsal", [3, 3], COLOR),
        Channel::Field => texture(R32Float),
    });
    let (channels, below, target): (Vec<_>, _, _) = (channels.collect(), texture(COLOR), texture(COLOR));
    let given = Given::zeroed().with_constants(&vec![[0.0; 4]; source.constants.len()]);
    let binds = binds(&given, &channels, &below);
    tiles::Pass { program, binds: &binds, target: &target, has_alpha: false }.draw_without_fuel(&recorder);
    recorder.check()
}

fn binds<'a>(given: &'a [u8], channels: &'a [Texture], below: &'a Texture) -> Vec<(&'a str, Bind<'a>)> {
    let fixed = [
        ("tarn_given", Bind::Uniform(given)),
        ("tarn_below", Bind::Texture(below)),
        ("tarn_clamping", Bind::CLAMP),
        ("tarn_tiling", Bind::Trilinear),
    ];
    CHANNELS.into_iter().zip(channels.iter().map(Bind::Texture)).chain(fixed).collect()
}
