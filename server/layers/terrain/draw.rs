//! Draws terrain: its colour and light are painted into a texture, which is then laid flat or over
//! a coarser mesh. The texture is painted again only when the land has changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable, bytes_of};
use glam::{Mat4, Vec2};
use wgpu::TextureFormat;

use super::params::{Palette, Params, View};
use super::view::Placement;
use super::{Terrain, snow};
use crate::base::Grid;
use crate::compute::Plane;
use crate::compute::land::{self, Sheet};
use crate::device::{Bind, Kernel, Texture, uniform};
use crate::layers::kind::Env;
use crate::render::{COLOR, Canvas, DEPTH, Draw, Drawable, Pipeline, key_of};

static RESIZE: Kernel = Kernel::new("draw/terrain_resize", "resize");
static PAINT_LAND: Pipeline = Pipeline::new("draw/terrain_paint", "land");
static PAINT_SHADOWED_LAND: Pipeline = Pipeline::new("draw/terrain_paint", "shadowed_land");
static PAINT_DATA: Pipeline = Pipeline::new("draw/terrain_paint", "data");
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
pub struct Planes {
    /// Unique in this process.
    id: u64,
    heights: Plane,
    water: Option<Plane>,
    /// The flow; for the `erosion` palette the heights at the start.
    extra: Option<Plane>,
    snow: Option<Vec<u8>>,
}

pub struct TerrainDrawable {
    planes: Arc<Planes>,
    placement: Placement,
    grid: [u32; 2],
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
    /// The placement's area, from 0 to 1 over the scene.
    origin: Vec2,
    extent: Vec2,
    reach: Vec2,
    quads: [u32; 2],
    middle: f32,
    lift: f32,
    sea: f32,
    floor: f32,
}

/// The memory that the mesh of the `surface` view takes.
pub fn mesh_bytes(params: &Params) -> u64 {
    if params.view == View::Surface { 64 * u64::from(params.detail + 3).pow(2) } else { 0 }
}

impl Planes {
    fn of(terrain: &Terrain, preview: Option<Arc<Grid>>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let (land, palette) = (&terrain.land, terrain.params.palette);
        let is_scenic = matches!(palette, Palette::Natural | Palette::Desert) && preview.is_none();
        let extra = match palette {
            Palette::Erosion => Some(Plane::Cpu(land::for_shaders(terrain.start.heights.clone()))),
            _ if palette == Palette::Flow || (is_scenic && terrain.has_channels) => land.plane(Sheet::Flow),
            _ => None,
        };
        Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            heights: preview
                .map(Plane::Cpu)
                .or_else(|| land.plane(Sheet::Height))
                .expect("the heights are always set"),
            water: is_scenic.then(|| land.plane(Sheet::Water)).flatten(),
            extra,
            snow: terrain
                .snow
                .as_ref()
                .map(|snow| snow.values.iter().map(|depth| (depth * 255.0) as u8).collect()),
        }
    }
}

impl TerrainDrawable {
    pub fn new(terrain: &Terrain, env: &Env) -> Self {
        let planes = match terrain.preview.upgrade() {
            Some(preview) => Planes::of(terrain, Some(preview)).into(),
            None => terrain.planes.get_or_init(|| Planes::of(terrain, None).into()).clone(),
        };
        let (params, placement) = (&terrain.params, terrain.placement(env));
        let (is_moving, in_3d) =
            (!params.live.is_empty() || terrain.snow.is_some(), params.view == View::Surface);
        let paint = PaintParams {
            // A map is lit from the top left, as readers expect; a surface from the side of the default camera.
            sun: if in_3d { [-0.84, 0.2, 0.5] } else { [-0.54, -0.54, 0.645] },
            shadow_steps: if in_3d { SHADOW_STEPS[usize::from(is_moving)] } else { 0 },
            low: terrain.start.range[0],
            per_relief: (1.0 / terrain.scale()) as f32,
            sea: terrain.sea(),
            steepness: placement.lift / 2.0,
            per_cell: 1.0 / Grid::cells(params.grid) as f32,
            shrink: 1.0,
            palette: params.palette as u32,
            ocean: placement.has_ocean.into(),
        };
        let quads = fitted(params.grid, terrain.side().max(64).min(params.detail) as f32);
        Self {
            planes,
            placement,
            grid: params.grid,
            paint,
            quads,
            is_moving,
            is_cut: terrain.start.has_voids || params.rect.is_some(),
        }
    }

    /// The grid's own size where that is near the size on screen, which saves resizing it.
    fn painting_size(&self, canvas: &Canvas) -> [u32; 2] {
        let shown = (self.placement.extent.max_element() * canvas.scale()).clamp(1.0, LARGEST_PAINTING);
        let side = self.grid[0].max(self.grid[1]) as f32;
        let (coarsest, enough) =
            if self.is_moving { (shown / 2.1, shown / 1.5) } else { (shown / 1.3, shown) };
        let finest = shown * if self.placement.camera.is_some() { 2.2 } else { 1.4 };
        if (coarsest..=finest).contains(&side) {
            self.grid
        } else {
            fitted(self.grid, side.clamp(enough, shown))
        }
    }

    fn painting(&self, canvas: &mut Canvas) -> Texture {
        let (planes, size) = (&self.planes, self.painting_size(canvas));
        canvas.keep("painting", key_of((planes.id, size, bytes_of(&self.paint))), |canvas| {
            let heights = sized(canvas, Some(&planes.heights), "heights", "painted heights", size);
            let water = sized(canvas, planes.water.as_ref(), "water", "painted water", size);
            let extra = sized(canvas, planes.extra.as_ref(), "extra", "painted extra", size);
            let snow = canvas.scratch(
                "snow",
                if planes.snow.is_some() { snow::SIZE } else { [1, 1] },
                TextureFormat::R8Unorm,
            );
            if let Some(depths) = &planes.snow {
                canvas.gpu().write(&snow, depths);
            }
            let params = PaintParams { shrink: self.grid[0] as f32 / size[0] as f32, ..self.paint };
            let painting = canvas.scratch("paint", size, COLOR);
            let binds = [
                ("params", uniform(&params)),
                ("heights", Bind::Texture(&heights)),
                ("water", Bind::Texture(&water)),
                ("extra", Bind::Texture(&extra)),
                ("snow", Bind::Texture(&snow)),
                ("bilinear", Bind::CLAMP),
            ];
            let pipeline = match params.shadow_steps {
                _ if params.palette > Palette::Desert as u32 => &PAINT_DATA,
                0 => &PAINT_LAND,
                _ => &PAINT_SHADOWED_LAND,
            };
            pipeline.fill(&mut canvas.commands, &painting, &binds);
            painting
        })
    }

    fn view_params(&self, scene_size: Vec2) -> ViewParams {
        let placement = &self.placement;
        ViewParams {
            matrix: placement.camera.map_or(Mat4::IDENTITY, |camera| placement.matrix(&camera)),
            origin: placement.origin / scene_size,
            extent: placement.extent / scene_size,
            reach: placement.reach(),
            quads: self.quads,
            middle: placement.middle,
            lift: placement.lift,
            sea: self.paint.sea,
            floor: placement.floor,
        }
    }

    fn draw_surface(&self, canvas: &mut Canvas, binds: &[(&str, Bind)]) {
        let (planes, nodes) = (&self.planes, self.quads.map(|quads| quads + 1));
        let [heights, water] = canvas.keep("nodes", key_of((planes.id, nodes)), |canvas| {
            [
                sized(canvas, Some(&planes.heights), "heights", "node heights", nodes),
                sized(canvas, planes.water.as_ref(), "water", "node water", nodes),
            ]
        });
        // A ring of quads around the land makes the sides of the block.
        let [across, down] = self.quads.map(|quads| quads + 2);
        let indices = canvas.keep("indices", key_of(self.quads), |canvas| {
            let corners =
                (0..down).flat_map(|row| (0..across).map(move |column| row * (across + 1) + column));
            let indices: Vec<u32> = corners
                .flat_map(|corner| [0, 1, across + 1, across + 1, 1, across + 2].map(|step| corner + step))
                .collect();
            canvas.gpu().buffer_of(bytemuck::cast_slice(&indices), wgpu::BufferUsages::INDEX)
        });
        let (target, depth) = (canvas.over(), canvas.scratch("depth", canvas.size, DEPTH));
        if self.placement.has_ocean {
            OCEAN.draw(&mut canvas.commands, &target, binds, QUAD);
        }
        let binds =
            [binds, &[("heights", Bind::Texture(&heights)), ("water", Bind::Texture(&water))]].concat();
        let draw = Draw {
            vertices: 6 * across * down,
            indices: Some(&indices),
            depth: Some((&depth, true)),
            ..Draw::SCREEN
        };
        if self.is_cut { &CUT_SURFACE } else { &SURFACE }.draw(&mut canvas.commands, &target, &binds, draw);
    }
}

impl Drawable for TerrainDrawable {
    fn draw(&self, canvas: &mut Canvas) {
        let (painting, params) = (self.painting(canvas), self.view_params(canvas.scene_size.into()));
        let binds =
            [("params", uniform(&params)), ("painting", Bind::Texture(&painting)), ("bilinear", Bind::CLAMP)];
        if self.placement.camera.is_some() {
            self.draw_surface(canvas, &binds);
        } else {
            let target = canvas.over();
            MAP.draw(&mut canvas.commands, &target, &binds, QUAD);
        }
    }

    /// A camera may move in every frame, and each move would then redraw the layers below too.
    fn still(&self) -> Option<u64> {
        let key = || key_of((self.planes.id, bytes_of(&self.paint), bytes_of(&self.view_params(Vec2::ONE))));
        (!self.is_moving && self.placement.camera.is_none()).then(key)
    }
}

/// The shape of `grid` with a longer side of `side`.
fn fitted(grid: [u32; 2], side: f32) -> [u32; 2] {
    grid.map(|along| (along as f32 * side / grid[0].max(grid[1]) as f32).round().max(1.0) as u32)
}

/// A plane as a texture of `size`, or one texel of 0 for none.
fn sized(
    canvas: &mut Canvas,
    plane: Option<&Plane>,
    name: &'static str,
    resized_name: &'static str,
    size: [u32; 2],
) -> Texture {
    let Some(plane) = plane else { return canvas.scratch("nothing", [1, 1], TextureFormat::R32Float) };
    let source = plane.texture(canvas, name);
    if source.size() == size {
        return source;
    }
    let resized = canvas.scratch(resized_name, size, TextureFormat::R32Float);
    let kernel = RESIZE
        .bind(canvas.gpu(), &[("source", Bind::Texture(&source)), ("resized", Bind::Texture(&resized))]);
    canvas.commands.dispatch(&kernel, size);
    resized
}
