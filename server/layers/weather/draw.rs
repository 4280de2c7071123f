//! Draws weather: the settled snow, then the clouds, then what is in the air.

use bytemuck::{Pod, Zeroable};

use super::Weather;
use super::figures::{self, FLAKES, FigureParams};
use super::sky::Cloud;
use crate::base::Result;
use crate::compute::kernels::particles::SNOW_CELL;
use crate::compute::{Frozen, FrozenParticles};
use crate::device::{Bind, Binds, Texture, uniform};
use crate::layers::Env;
use crate::render::{COLOR, Canvas, Draw, Drawable, Figure, Pipeline};

const CLOUD_LAYOUT: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Cloud>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32, 3 => Float32, 4 => Uint32],
};

static BILLOWS: Pipeline = Pipeline::new("draw/weather/billows", "billows");
static OVERCAST: Pipeline = Pipeline::new("draw/weather/clouds", "overcast");
static PUFFS: Pipeline =
    Pipeline::new("draw/weather/clouds", "puff").vertex("puff_corner", &[Some(CLOUD_LAYOUT)]).over();
static CLOUDS: Pipeline = Pipeline::new("draw/weather/clouds", "enlarge").over();
static RELIEF: Pipeline = Pipeline::new("draw/weather/snow", "relief");
static DRIFTS: Pipeline = Pipeline::new("draw/weather/snow", "drifts");
static COVER: Pipeline = Pipeline::new("draw/weather/snow", "cover").over();
static SPECKS: Pipeline = Pipeline::new("draw/weather/particles", "speck").vertex("corner", &[]).over();

/// Soft particles in a cloud; `PUFFS` in `shaders/draw/weather/clouds.wgsl`.
const PUFFS_PER_CLOUD: u32 = 30;
/// How far a cloud's puffs can reach from its middle, in half widths, and below its base, in heights.
const CLOUD_REACH: [f32; 2] = [1.4, 0.25];
/// How tall a drift is drawn at most, in cells; `TALLEST` in `shaders/draw/weather/snow.wgsl`, and the blur.
const DRIFT_ROWS: u32 = 10 + 2;
/// What a particle of mass 1 costs to draw, in pixels of a full-screen pass: by its area at scale 1, and at least.
const SPECK_AREA: f32 = 10.0;
const SPECK_OVERHEAD: f32 = 32.0;
const BILLOWS_SIZE: [u32; 2] = [256, 256];
/// Puffs overlap several deep, so they are drawn on at most this many pixels and enlarged:
/// 480×270 on Mesa, where the `clouds` preset then takes under 20 ms of CPU, and full HD on hardware.
const CLOUD_PIXELS: [f32; 2] = [480.0 * 270.0, 1920.0 * 1080.0];

pub struct WeatherDrawable {
    params: WeatherParams,
    /// With a second copy of each that crosses a side of the scene.
    clouds: Vec<Cloud>,
    /// The field, and the rows in which it is not 0.
    snow: Option<(Frozen, [u32; 2])>,
    particles: Result<FrozenParticles>,
    /// The mass of the largest of them, or more.
    heaviest: f32,
    /// What flakes are drawn as, if not as specks.
    figure: Option<Figure>,
    shows_settled: bool,
}

/// Its twin is in `shaders/draw/weather/common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct WeatherParams {
    tint: [f32; 4],
    color: [f32; 4],
    scene_size: [f32; 2],
    sky: [f32; 2],
    ground: [f32; 2],
    clock: f32,
    overcast_drift: f32,
    overcast: f32,
    grey: f32,
    wind: f32,
    vaporize_distance: f32,
    /// Scene pixels per frame pixel.
    pixel: f32,
    size: f32,
    /// 1 if flakes are drawn as specks.
    has_specks: u32,
    _padding: f32,
}

impl WeatherDrawable {
    pub fn new(weather: &Weather, env: &Env) -> Self {
        let (sky, scene_size) = (&weather.sky, env.size.map(|side| side as f32));
        let [clock, overcast_drift] = sky.phases(env.size);
        let sprite = &weather.params.sprite;
        let figure = sprite.as_ref().and_then(|name| Figure::new(name, env.picture(sprite)));
        let shows_settled = weather.params.show_settled.unwrap_or(weather.params.onto.is_none());
        let params = WeatherParams {
            color: weather.params.color.premultiplied(),
            size: weather.params.size as f32,
            has_specks: figure.is_none().into(),
            tint: sky.seen.tint.map(|part| part as f32),
            scene_size,
            sky: sky.seen.band.map(|y| y as f32),
            ground: weather.params.ground(env.size).map(|y| y as f32),
            clock,
            overcast_drift,
            overcast: sky.overcast() as f32,
            grey: sky.seen.grey as f32,
            wind: weather.params.wind as f32,
            vaporize_distance: weather.params.vaporize_distance as f32,
            ..Zeroable::zeroed()
        };
        let copies =
            |cloud: Cloud| [-1.0, 0.0, 1.0].map(|turn| Cloud { x: cloud.x + turn * scene_size[0], ..cloud });
        let in_view = |cloud: &Cloud| {
            (cloud.x - scene_size[0] / 2.0).abs() < scene_size[0] / 2.0 + CLOUD_REACH[0] * cloud.half_width
        };
        let rows = weather.snow_rows();
        Self {
            params,
            clouds: sky.clouds(env).into_iter().flat_map(copies).filter(in_view).collect(),
            snow: (shows_settled && figure.is_none() && rows[0] < rows[1])
                .then(|| (weather.swarm.snow.freeze(), rows)),
            particles: weather.swarm.freeze(shows_settled && figure.is_some()),
            heaviest: weather.swarm.heaviest.drop.max(weather.swarm.heaviest.flake),
            figure,
            shows_settled,
        }
    }

    fn draw_snow(&self, canvas: &mut Canvas, params: WeatherParams) {
        let Some((snow, [first, end])) = &self.snow else { return };
        let target = &canvas.over();
        let (size, depths, billows) = (snow.size, snow.texture(canvas, "depths"), billows(canvas));
        let [relief, drifts] = ["relief", "drifts"].map(|name| canvas.recorder.texture(name, size, COLOR));
        let rows = [first.saturating_sub(DRIFT_ROWS), end + 2].map(|row| row as f32);
        let in_grid = rows.map(|row| row / size[1] as f32);
        let in_scene = rows.map(|row| row * SNOW_CELL as f32 / params.scene_size[1]);
        for (pipeline, source, to, shares) in [
            (&RELIEF, &depths, &relief, in_grid),
            (&DRIFTS, &relief, &drifts, in_grid),
            (&COVER, &drifts, target, in_scene),
        ] {
            let draw = Draw { clear: to != target, ..strip(to, shares) };
            canvas.recorder.draw(pipeline, to, &binds(&params, source, &billows), draw);
        }
    }

    fn draw_clouds(&self, canvas: &mut Canvas, params: WeatherParams) {
        let bottoms = self.clouds.iter().map(|cloud| cloud.y + CLOUD_REACH[1] * cloud.height);
        let Some(bottom) = bottoms.reduce(f32::max) else { return };
        let shares = [0.0, bottom.max(params.sky[1]) / params.scene_size[1]];
        // A closed sky has several times the overlap, and no crisp edges to lose.
        let most = CLOUD_PIXELS[usize::from(!canvas.is_software())] / (1.0 + 2.0 * params.overcast);
        let scale = (most / (canvas.size[0] as f32 * canvas.size[1] as f32)).sqrt().min(1.0);
        let small = canvas.recorder.texture(
            "clouds",
            canvas.size.map(|side| (side as f32 * scale).ceil() as u32),
            COLOR,
        );
        let billows = billows(canvas);
        let clouds = canvas.recorder.list("clouds", &self.clouds, wgpu::BufferUsages::VERTEX);

        let of_noise = binds(&params, &billows, &billows);
        let is_overcast = params.overcast > 0.0;
        if is_overcast {
            canvas.recorder.draw(&OVERCAST, &small, &of_noise, Draw { clear: true, ..strip(&small, shares) });
        }
        let puffs = Draw {
            vertices: 6 * PUFFS_PER_CLOUD,
            instances: self.clouds.len() as u32,
            buffers: &[&clouds],
            clear: !is_overcast,
            ..Draw::SCREEN
        };
        canvas.recorder.draw(&PUFFS, &small, &of_noise, puffs);
        if canvas.is_in_main_memory() {
            return canvas.lay_natively(&small, params.tint, rows(canvas.size, shares));
        }
        let target = canvas.over();
        canvas.recorder.draw(&CLOUDS, &target, &binds(&params, &small, &billows), strip(&target, shares));
    }

    /// The larger they may be, the fewer are drawn at a time, so that other scenes get their turn.
    fn draw_particles(&self, canvas: &mut Canvas, particles: &FrozenParticles, params: WeatherParams) {
        let (size, area) = (self.heaviest.cbrt().clamp(1.0, 8.0), (canvas.scale() * params.size).powi(2));
        let figure = (self.figure.as_ref())
            .map(|figure| FigureParams::new(canvas, figure, params.size, self.shows_settled));
        let (target, recorder) = (&canvas.over(), &canvas.recorder);
        particles.each_page(recorder, |page, count| {
            let binds =
                [("params", uniform(&params)), ("source", Bind::Texture(page)), ("bilinear", Bind::CLAMP)];
            let draw = |pipeline, binds: Binds, corners: u32, pixels: f32| {
                let pixels = pixels.max(SPECK_OVERHEAD) as u64;
                let at_once = (recorder.gpu.cells_per_submission() / pixels).clamp(1, u32::MAX.into()) as u32;
                for first in (0..count).step_by(at_once as usize) {
                    let many = at_once.min(count - first);
                    let (first, vertices, pixels) =
                        (corners * first, corners * many, Some(pixels * u64::from(many)));
                    recorder.draw(pipeline, target, binds, Draw { first, vertices, pixels, ..Draw::SCREEN });
                }
            };
            if let Some((figure, atlas)) = &figure {
                let own = [("figure", uniform(figure)), ("atlas", Bind::Texture(atlas))];
                draw(&FLAKES, &[&binds[..], &own].concat(), 6, (figures::SIDE * size).powi(2) * area);
            }
            draw(&SPECKS, &binds, 3, SPECK_AREA * size.powi(3) * area);
        });
    }
}

impl Drawable for WeatherDrawable {
    fn draw(&self, canvas: &mut Canvas) {
        let params = WeatherParams { pixel: canvas.scale().recip(), ..self.params };
        self.draw_snow(canvas, params);
        self.draw_clouds(canvas, params);
        match &self.particles {
            Ok(particles) => self.draw_particles(canvas, particles, params),
            Err(error) => canvas.recorder.fail(error.clone()),
        }
    }
}

/// A draw of the full width of `target`, between two shares of its height.
fn strip(target: &Texture, shares: [f32; 2]) -> Draw<'static> {
    Draw { rows: Some(rows(target.size(), shares)), ..Draw::SCREEN }
}

fn rows([_, height]: [u32; 2], [top, bottom]: [f32; 2]) -> [u32; 2] {
    [(top * height as f32).floor(), (bottom * height as f32).ceil()].map(|row| (row as u32).min(height))
}

/// The tiling noise that roughens clouds and snow.
fn billows(canvas: &mut Canvas) -> Texture {
    canvas.keep("billows", 0, |canvas| {
        let texture = canvas.recorder.texture("billows", BILLOWS_SIZE, COLOR);
        canvas.recorder.fill(&BILLOWS, &texture, &[]);
        texture
    })
}

fn binds<'a>(
    params: &'a WeatherParams,
    source: &'a Texture,
    billows: &'a Texture,
) -> [(&'a str, Bind<'a>); 5] {
    [
        ("params", uniform(params)),
        ("source", Bind::Texture(source)),
        ("billows", Bind::Texture(billows)),
        ("bilinear", Bind::CLAMP),
        ("tiling", Bind::Sampler(wgpu::AddressMode::Repeat)),
    ]
}
