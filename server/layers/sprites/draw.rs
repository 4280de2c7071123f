//! Draws sprites from one atlas: all their shadows, and then themselves.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState};

use super::crowd::Crowd;
use super::params::Params;
use super::sprite::Sprite;
use crate::compute::Frozen;
use crate::compute::kernels::drift::BODIES_ACROSS;
use crate::device::{Bind, Texture, uniform};
use crate::layers::Env;
use crate::render::{Atlas, Canvas, Draw, Drawable, Figure, Pipeline, Tile, key_of};

/// Darkens what is there, and leaves its alpha.
const DARKEN: BlendState = BlendState {
    color: BlendComponent {
        src_factor: BlendFactor::Zero,
        dst_factor: BlendFactor::OneMinusSrc,
        operation: BlendOperation::Add,
    },
    alpha: BlendComponent {
        src_factor: BlendFactor::Zero,
        dst_factor: BlendFactor::One,
        operation: BlendOperation::Add,
    },
};

static SHADOWS: Pipeline = Pipeline::new("draw/sprites", "shadow").vertex("shadow_corner", &[]).blend(DARKEN);
static SPRITES: Pipeline = Pipeline::new("draw/sprites", "sprite").vertex("sprite_corner", &[]).over();

const SHADOW_AFLOAT: f64 = 0.4;
/// A shadow is drawn from a blurred tile with this many texels along it.
const SHADOW_TEXELS: u32 = 32;
/// What a sprite costs to draw at least, in pixels of a full-screen pass.
const OVERHEAD: f32 = 64.0;

pub struct SpritesDrawable {
    params: SpriteParams,
    bodies: Frozen,
    sprites: Arc<[Sprite]>,
    figures: BTreeMap<String, Figure>,
    /// It changes with the sprites, their pictures, and whether they have shadows.
    key: u64,
}

/// Its twin is in `shaders/draw/sprites.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct SpriteParams {
    scene_size: [f32; 2],
    /// Scene pixels per frame pixel.
    pixel: f32,
    shadow: f32,
    shadow_distance: f32,
    _padding: f32,
}

/// How one sprite is drawn, as four texels. Its twin is in `shaders/draw/sprites.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Appearance {
    tile: [f32; 4],
    shadow_tile: [f32; 4],
    tint: [f32; 4],
    half_size: [f32; 2],
    /// 1 if it bends as it moves.
    swims: f32,
    _padding: f32,
}

impl SpritesDrawable {
    pub fn new(params: &Params, crowd: &mut Crowd, env: &Env) -> Option<Self> {
        let sprites = Some(crowd.listed()).filter(|sprites| !sprites.is_empty())?;
        let figure =
            |name: &str| Some((name.to_owned(), Figure::new(name, env.picture(&Some(name.into())))?));
        let figures: BTreeMap<_, _> = crowd.sources().filter_map(figure).collect();
        let shadow = params.shadow.unwrap_or(if params.on.is_some() { SHADOW_AFLOAT } else { 0.0 });
        let key =
            key_of((crowd.edition, figures.values().map(Figure::key).collect::<Vec<_>>(), shadow > 0.0));
        let params = SpriteParams {
            scene_size: env.size.map(|side| side as f32),
            shadow: shadow as f32,
            shadow_distance: params.shadow_distance as f32,
            ..Zeroable::zeroed()
        };
        Some(Self { params, bodies: crowd.flock().freeze(), sprites, figures, key })
    }

    /// The atlas, and a texture of each sprite's [`Appearance`].
    fn appearances(&self, canvas: &mut Canvas) -> [Texture; 2] {
        let scale = canvas.scale();
        let tiles_of = |sprite: &Sprite| {
            let figure = self.figures.get(&*sprite.source)?;
            let sharp = Tile::new(figure, sprite.variant, sprite.size as f32 * scale);
            let soft = Tile::blurred(figure, sprite.variant, SHADOW_TEXELS);
            Some((figure, [if self.params.shadow > 0.0 { soft } else { sharp.clone() }, sharp]))
        };
        let tiles: Vec<_> = self.sprites.iter().map(tiles_of).collect();
        let atlas = Atlas::of(canvas, tiles.iter().flatten().flat_map(|(_, tiles)| tiles));
        let appearance = |(sprite, tiles): (&Sprite, &Option<(&Figure, [Tile; 2])>)| {
            tiles.as_ref().map_or(Appearance::zeroed(), |(figure, [soft, sharp])| Appearance {
                tile: atlas.place(sharp),
                shadow_tile: atlas.place(soft),
                tint: sprite.tint.map(|part| part * sprite.opacity as f32),
                half_size: figure.shape().map(|side| side * sprite.size as f32 / 2.0),
                swims: figure.swims().into(),
                _padding: 0.0,
            })
        };
        let mut all: Vec<_> = self.sprites.iter().zip(&tiles).map(appearance).collect();
        all.resize(all.len().next_multiple_of(BODIES_ACROSS), Appearance::zeroed());
        let size = [4 * BODIES_ACROSS as u32, self.bodies.size[1]];
        let texture = canvas.recorder.texture("appearances", size, wgpu::TextureFormat::Rgba32Float);
        canvas.recorder.write_texture(&texture, bytemuck::cast_slice(&all));
        [atlas.texture, texture]
    }

    /// Runs of sprites that are each a short submission, so that other scenes get their turn.
    fn runs(&self, canvas: &Canvas) -> Vec<Draw<'static>> {
        let (whole, most) =
            (canvas.size[0] as f32 * canvas.size[1] as f32, canvas.recorder.gpu.cells_per_submission());
        let mut runs: Vec<Draw> = Vec::new();
        for (sprite, first) in self.sprites.iter().zip((0..).step_by(6)) {
            let pixels = ((sprite.size as f32 * canvas.scale()).powi(2).min(whole) + OVERHEAD) as u64;
            match runs.last_mut() {
                Some(Draw { vertices, pixels: Some(sum), .. }) if *sum < most => {
                    (*vertices, *sum) = (*vertices + 6, *sum + pixels);
                }
                _ => runs.push(Draw { first, vertices: 6, pixels: Some(pixels), ..Draw::SCREEN }),
            }
        }
        runs
    }
}

impl Drawable for SpritesDrawable {
    fn draw(&self, canvas: &mut Canvas) {
        let params = SpriteParams { pixel: canvas.scale().recip(), ..self.params };
        let [atlas, appearances] = canvas.keep("appearances", self.key, |canvas| self.appearances(canvas));
        let (bodies, runs, target) =
            (self.bodies.texture(canvas, "bodies"), self.runs(canvas), canvas.over());
        let binds = [
            ("params", uniform(&params)),
            ("bodies", Bind::Texture(&bodies)),
            ("appearances", Bind::Texture(&appearances)),
            ("atlas", Bind::Texture(&atlas)),
            ("bilinear", Bind::CLAMP),
        ];
        for pipeline in (params.shadow > 0.0).then_some(&SHADOWS).into_iter().chain([&SPRITES]) {
            runs.iter().for_each(|run| canvas.recorder.draw(pipeline, &target, &binds, *run));
        }
    }
}
