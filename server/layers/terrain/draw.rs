//! Draws terrain: its colour and light are painted into a texture, which is then laid flat or over
//! a coarser mesh. The texture is painted again only when the land has changed.

use bytemuck::{Pod, Zeroable, bytes_of};
use glam::{Mat4, Vec2};
use wgpu::TextureFormat;

use super::params::{Palette, View};
use super::view::Block;
use super::{Terrain, paint};
use crate::base::Grid;
use crate::compute::kernels::landing::SNOW_COVER;
use crate::compute::{Field, Frozen};
use crate::device::{Bind, Binds, Texture, uniform};
use crate::layers::Env;
use crate::render::{COLOR, Canvas, DEPTH, Draw, Drawable, HeightView, Pipeline, Sheet, key_of};

static RESIZE: Pipeline = Pipeline::new("draw/terrain_resize", "resize");
static PAINT_LAND: Pipeline = Pipeline::new("draw/terrain_paint", "land");
static PAINT_SHADOWED_LAND: Pipeline = Pipeline::new("draw/terrain_paint", "shadowed_land");
static SURVEY: [Pipeline; 2] = [
    Pipeline::new("draw/terrain_paint", "survey_shape"),
    Pipeline::new("draw/terrain_paint", "survey_cover"),
];
static PAINT_SURVEYED_LAND: Pipeline = Pipeline::new("draw/terrain_paint", "surveyed_land");
static PAINT_DATA: Pipeline = Pipeline::new("draw/terrain_paint", "data");
static TINT: Pipeline = Pipeline::new("draw/terrain_masks", "tint").over();
static MAP: Pipeline = Pipeline::new("draw/terrain", "map").vertex("map_corner", &[]).over();
static OCEAN: Pipeline = Pipeline::new("draw/terrain", "ocean").vertex("ocean_corner", &[]).over();
static SURFACE: Pipeline = Pipeline::new("draw/terrain", "surface").vertex("node", &[]).depth_test(true);
/// Discarding pixels costs the early depth test, so it has a pipeline of its own.
static CUT_SURFACE: Pipeline =
    Pipeline::new("draw/terrain", "cut_surface").vertex("node", &[]).depth_test(true);

const QUAD: Draw = Draw { vertices: 6, ..Draw::SCREEN };
const LARGEST_PAINTING: f32 = 4096.0;
/// Steps towards the sun in search of what casts a shadow, for still and for moving land.
const SHADOW_STEPS: [u32; 2] = [40, 8];

/// A frozen copy of the state, as far as the palette shows it.
struct Fields {
    /// It changes when any of them does.
    key: u64,
    heights: Frozen,
    water: Option<Frozen>,
    /// The flow; for the `erosion` palette the heights at the start.
    extra: Option<Frozen>,
    snow: Option<Vec<u8>>,
    /// `protect` and `hardness`.
    masks: [Option<Frozen>; 2],
}

pub struct TerrainDrawable {
    fields: Fields,
    view: HeightView,
    block: Block,
    paint: PaintParams,
    quads: [u32; 2],
    /// Whether the land changes in every tick, so that it is worth painting it more coarsely.
    is_moving: bool,
    /// Whether parts of the surface have no data or lie outside `rect`.
    is_cut: bool,
}

/// Its twin is in `shaders/draw/terrain_paint.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct PaintParams {
    sun: [f32; 3],
    shadow_steps: u32,
    low: f32,
    per_relief: f32,
    sea: f32,
    /// The slope of a drop of 1 across the map's longer side.
    steepness: f32,
    /// 1 over the cells of the map, and how many of them lie across one texel.
    per_cell: f32,
    shrink: f32,
    palette: u32,
    ocean: u32,
}

/// Its twin is in `shaders/draw/terrain.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ViewParams {
    matrix: Mat4,
    /// The view's area, from 0 to 1 over the scene.
    origin: Vec2,
    extent: Vec2,
    reach: Vec2,
    quads: [u32; 2],
    middle: f32,
    lift: f32,
    sea: f32,
    floor: f32,
}

impl Fields {
    fn of(terrain: &Terrain) -> Self {
        let (land, palette, preview) = (&terrain.land, terrain.params.palette, terrain.preview.upgrade());
        let is_scenic = matches!(palette, Palette::Natural | Palette::Desert) && preview.is_none();
        let extra = match palette {
            Palette::Erosion => Some(&terrain.start.heights),
            _ if palette == Palette::Flow || (is_scenic && terrain.has_channels) => Some(&land.flow),
            _ => None,
        };
        let [water, extra] = [is_scenic.then_some(&land.water), extra]
            .map(|field| field.filter(|field| field.even().is_none()));
        let (heights, snow) = (preview.as_deref().unwrap_or(&land.height), terrain.catchment.lying_snow());
        let masks @ [protect, hardness] = [&land.protect, &land.hardness]
            .map(|mask| Some(mask).filter(|mask| terrain.params.show_masks && mask.even().is_none()));
        Self {
            masks: masks.map(|mask| mask.map(Field::freeze)),
            key: key_of(
                [Some(heights), water, extra, snow, protect, hardness].map(|field| field.map(Field::version)),
            ),
            heights: heights.freeze(),
            water: water.map(Field::freeze),
            extra: extra.map(Field::freeze),
            snow: snow.map(|snow| snow.grid().values.iter().map(|depth| (depth * 255.0) as u8).collect()),
        }
    }
}

impl TerrainDrawable {
    pub fn new(terrain: &Terrain, env: &Env) -> Self {
        let (params, fields, block) = (&terrain.params, Fields::of(terrain), terrain.block());
        let (is_moving, in_3d) = (
            !params.live.is_empty() || terrain.is_rained_on || fields.snow.is_some(),
            params.view == View::Surface,
        );
        let paint = PaintParams {
            // A map is lit from the top left, as readers expect; a surface from the side of the default camera.
            sun: if in_3d { [-0.84, 0.2, 0.5] } else { [-0.54, -0.54, 0.645] },
            shadow_steps: if in_3d { SHADOW_STEPS[usize::from(is_moving)] } else { 0 },
            low: terrain.start.range[0],
            per_relief: (1.0 / terrain.scale()) as f32,
            sea: terrain.sea(),
            steepness: block.lift / 2.0,
            per_cell: 1.0 / Grid::cells(params.grid) as f32,
            shrink: 1.0,
            palette: params.palette as u32,
            ocean: block.has_ocean.into(),
        };
        let quads = fitted(params.grid, terrain.side().max(64).min(params.detail) as f32);
        Self {
            fields,
            view: terrain.view(env),
            block,
            paint,
            quads,
            is_moving,
            is_cut: terrain.start.has_voids || params.rect.is_some(),
        }
    }

    /// The grid's own size where that is near the size on screen, which saves resizing it.
    fn painting_size(&self, canvas: &Canvas) -> [u32; 2] {
        let shown = (self.view.extent.max_element() * canvas.scale()).clamp(1.0, LARGEST_PAINTING);
        let side = self.view.grid[0].max(self.view.grid[1]) as f32;
        let (coarsest, enough) = match (self.is_moving, self.view.camera) {
            (true, None) => (shown / 2.1, shown / 2.0),
            (true, Some(_)) => (shown / 2.1, shown / 1.5),
            (false, _) => (shown / 1.3, shown),
        };
        let finest = shown * if self.view.camera.is_some() { 2.2 } else { 1.4 };
        if (coarsest..=finest).contains(&side) {
            self.view.grid
        } else {
            fitted(self.view.grid, side.clamp(enough, shown))
        }
    }

    /// A map that is painted for every frame is surveyed at its own size, and only coloured at the larger.
    fn is_surveyed(&self, painting_size: [u32; 2]) -> bool {
        let is_whole_map = self.view.camera.is_none() && !self.is_cut;
        self.is_moving && is_whole_map && !self.shows_data() && painting_size[0] > self.view.grid[0]
    }

    fn shows_data(&self) -> bool {
        self.paint.palette > Palette::Desert as u32
    }

    /// Calls `paint` with the heights and all else that a painting of `size` is made from.
    fn with_sources<R>(
        &self,
        canvas: &mut Canvas,
        size: [u32; 2],
        paint: impl FnOnce(&mut Canvas, &Texture, Binds) -> R,
    ) -> R {
        let (fields, grid) = (&self.fields, if self.is_surveyed(size) { self.view.grid } else { size });
        let heights = sized(canvas, Some(&fields.heights), "heights", "painted heights", grid);
        let water = sized(canvas, fields.water.as_ref(), "water", "painted water", grid);
        let extra = sized(canvas, fields.extra.as_ref(), "extra", "painted extra", grid);
        let snow = match &fields.snow {
            Some(depths) => {
                let snow = canvas.recorder.texture("snow", SNOW_COVER, TextureFormat::R8Unorm);
                canvas.recorder.write_texture(&snow, depths);
                snow
            }
            None => canvas.blank(),
        };
        let params = PaintParams { shrink: self.view.grid[0] as f32 / size[0] as f32, ..self.paint };
        let binds = [
            ("params", uniform(&params)),
            ("heights", Bind::Texture(&heights)),
            ("water", Bind::Texture(&water)),
            ("extra", Bind::Texture(&extra)),
            ("snow", Bind::Texture(&snow)),
            ("bilinear", Bind::CLAMP),
        ];
        paint(canvas, &heights, &binds)
    }

    fn survey(&self, canvas: &Canvas, sources: Binds) -> [Texture; 2] {
        SURVEY.each_ref().map(|pipeline| {
            let half = canvas.recorder.texture("survey", self.view.grid, TextureFormat::Rgba16Float);
            canvas.recorder.fill(pipeline, &half, sources);
            half
        })
    }

    fn painting(&self, canvas: &mut Canvas, size: [u32; 2]) -> Texture {
        let paint = |canvas: &mut Canvas, heights: &Texture, sources: Binds| {
            let painting = canvas.recorder.texture("paint", size, COLOR);
            if self.is_surveyed(size) {
                let [shapes, covers] = self.survey(canvas, sources);
                let halves = [("shapes", Bind::Texture(&shapes)), ("covers", Bind::Texture(&covers))];
                canvas.recorder.fill(&PAINT_SURVEYED_LAND, &painting, &[sources, &halves].concat());
            } else {
                let pipeline = match self.paint.shadow_steps {
                    _ if self.shows_data() => &PAINT_DATA,
                    0 => &PAINT_LAND,
                    _ => &PAINT_SHADOWED_LAND,
                };
                canvas.recorder.fill(pipeline, &painting, sources);
            }
            self.tinted(canvas, painting, heights)
        };
        let key = key_of((self.fields.key, size, bytes_of(&self.paint)));
        canvas.keep("painting", key, |canvas| self.with_sources(canvas, size, paint))
    }

    fn tinted(&self, canvas: &mut Canvas, painting: Texture, heights: &Texture) -> Texture {
        let [protect, hardness] = self.fields.masks.each_ref().map(Option::as_ref);
        if protect.or(hardness).is_some() {
            let protect = sized(canvas, protect, "protect", "painted protect", painting.size());
            let hardness = sized(canvas, hardness, "hardness", "painted hardness", painting.size());
            let textures = [("protect", &protect), ("hardness", &hardness), ("heights", heights)];
            canvas.recorder.draw(
                &TINT,
                &painting,
                &textures.map(|(name, it)| (name, Bind::Texture(it))),
                Draw::SCREEN,
            );
        }
        painting
    }

    /// Facets that are smaller than half a pixel cost memory and time, and show nothing.
    fn quads_on(&self, canvas: &Canvas) -> [u32; 2] {
        let zoom = self.view.camera.map_or(1.0, |camera| camera.zoom.max(1.0) as f32);
        let most = (2.0 * zoom * self.view.extent.max_element() * canvas.scale()).max(64.0);
        if self.quads[0].max(self.quads[1]) as f32 > most { fitted(self.view.grid, most) } else { self.quads }
    }

    fn view_params(&self, scene_size: Vec2) -> ViewParams {
        let (view, block) = (&self.view, &self.block);
        ViewParams {
            matrix: view.matrix(),
            origin: view.origin / scene_size,
            extent: view.extent / scene_size,
            reach: view.reach(),
            quads: self.quads,
            middle: block.middle,
            lift: block.lift,
            sea: self.paint.sea,
            floor: block.floor,
        }
    }

    fn draw_surface(&self, canvas: &mut Canvas, quads: [u32; 2], binds: &[(&str, Bind)]) {
        let (fields, nodes) = (&self.fields, quads.map(|quads| quads + 1));
        let [heights, water] = canvas.keep("nodes", key_of((fields.key, nodes)), |canvas| {
            [
                sized(canvas, Some(&fields.heights), "heights", "node heights", nodes),
                sized(canvas, fields.water.as_ref(), "water", "node water", nodes),
            ]
        });
        // Its ring makes the sides of the block.
        let sheet = Sheet::new(canvas, quads);
        let (target, depth) = (canvas.over(), canvas.recorder.texture("depth", canvas.size, DEPTH));
        if self.block.has_ocean {
            canvas.recorder.draw(&OCEAN, &target, binds, QUAD);
        }
        let binds =
            [binds, &[("heights", Bind::Texture(&heights)), ("water", Bind::Texture(&water))]].concat();
        let draw = Draw { depth: Some((&depth, true)), ..sheet.draw() };
        canvas.recorder.draw(if self.is_cut { &CUT_SURFACE } else { &SURFACE }, &target, &binds, draw);
    }
}

impl Drawable for TerrainDrawable {
    fn draw(&self, canvas: &mut Canvas) {
        let size = self.painting_size(canvas);
        let is_native = self.is_moving
            && self.view.camera.is_none()
            && !self.is_cut
            && self.view.fills(canvas.scene_size)
            && canvas.is_faster_natively();
        if is_native && self.is_surveyed(size) && self.fields.masks.iter().all(Option::is_none) {
            let halves = self.with_sources(canvas, size, |canvas, _, sources| self.survey(canvas, sources));
            let is_desert = self.paint.palette == Palette::Desert as u32;
            return paint::cover(canvas, &halves, size, self.paint.sun.into(), is_desert);
        }
        let (painting, quads) = (self.painting(canvas, size), self.quads_on(canvas));
        let params = ViewParams { quads, ..self.view_params(canvas.scene_size.into()) };
        let binds =
            [("params", uniform(&params)), ("painting", Bind::Texture(&painting)), ("bilinear", Bind::CLAMP)];
        if self.view.camera.is_some() {
            self.draw_surface(canvas, quads, &binds);
        } else if is_native {
            canvas.cover_natively(&painting);
        } else {
            let target = canvas.over();
            canvas.recorder.draw(&MAP, &target, &binds, QUAD);
        }
    }

    /// A camera may move in every frame, and each move would then redraw the layers below too.
    fn still(&self) -> Option<u64> {
        let key = || key_of((self.fields.key, bytes_of(&self.paint), bytes_of(&self.view_params(Vec2::ONE))));
        (!self.is_moving && self.view.camera.is_none()).then(key)
    }
}

/// The shape of `grid` with a longer side of `side`.
fn fitted(grid: [u32; 2], side: f32) -> [u32; 2] {
    grid.map(|along| (along as f32 * side / grid[0].max(grid[1]) as f32).round().max(1.0) as u32)
}

/// A field as a texture of `size`, or one texel of 0 for none.
fn sized(
    canvas: &mut Canvas,
    field: Option<&Frozen>,
    name: &'static str,
    resized_name: &'static str,
    size: [u32; 2],
) -> Texture {
    let Some(field) = field else { return canvas.blank() };
    let source = field.texture(canvas, name);
    if source.size() == size {
        return source;
    }
    // Not every adapter can draw on `r32float`, so the values are drawn as their bits.
    let [bits, resized] = [TextureFormat::R32Uint, TextureFormat::R32Float]
        .map(|format| canvas.recorder.texture(resized_name, size, format));
    let sides = size.map(|side| side as f32);
    canvas.recorder.fill(&RESIZE, &bits, &[("source", Bind::Texture(&source)), ("size", uniform(&sides))]);
    canvas.recorder.copy_bits(&bits, &resized);
    resized
}
