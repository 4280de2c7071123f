//! Draws a shader in tiles, none of which can keep the device for long.
//!
//! A submission cannot be aborted, and the time that one tile took says nothing of the next. So each pixel's loops
//! get some fuel, and a tile has only as many pixels as could burn all of theirs in a short submission. A pixel that
//! runs out marks itself, and the tile is drawn again as smaller ones with more.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};
use parking_lot::Mutex;

use super::program::Program;
use crate::base::{Error, Grid, Result, budget, limits};
use crate::device::{Binds, Recorder, Texture, uniform};
use crate::render::Canvas;

/// `tarn_MARK` in `server/glsl/entry.wgsl`.
const MARK: [u8; 4] = [251, 3, 247, 0];
/// Operations in a tile, on Mesa and on hardware: at worst about a tenth of a second.
const SOFTWARE_WORK: u64 = 1 << 30;
const HARDWARE_WORK: u64 = 1 << 35;
/// After a tile that took longer, the next are smaller, to an eighth at least.
const LONG_TILE: Duration = Duration::from_millis(200);
const MOST_HALVINGS: u32 = 3;
/// Mesa shades blocks of this side.
const SMALLEST_SIDE: u32 = 4;
/// A tile with loops is read back, so this bounds the memory for that.
const MOST_PIXELS_READ: u64 = 1 << 20;
const LEAST_FUEL: u32 = 1 << 10;
/// After so many tiles with enough fuel, less is tried.
const CALM_TILES: u32 = 12;

/// All that drawing a shader once takes.
pub struct Pass<'a> {
    pub program: &'a Program,
    pub binds: Binds<'a>,
    pub target: &'a Texture,
    pub has_alpha: bool,
}

/// Its twin is in `server/glsl/entry.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct TileParams {
    pixel: [f32; 2],
    scene_height: f32,
    fuel: u32,
    has_alpha: u32,
    marks: u32,
    test_turns: i32,
    _padding: u32,
}

/// What the tiles so far say of the next, also from frame to frame.
#[derive(Default)]
struct Pace {
    /// How often [`LEAST_FUEL`] is doubled.
    doublings: u32,
    calm_tiles: u32,
    halvings: u32,
}

impl Pace {
    fn note_enough_fuel(&mut self) {
        self.calm_tiles += 1;
        if self.calm_tiles > CALM_TILES {
            (self.doublings, self.calm_tiles) = (self.doublings.saturating_sub(1), 0);
        }
    }

    fn fuel(&self) -> u32 {
        (u64::from(LEAST_FUEL) << self.doublings).min(limits().shader_work.into()) as u32
    }

    fn note_time(&mut self, tile: Duration) {
        if tile > LONG_TILE {
            self.halvings = MOST_HALVINGS.min(self.halvings + 1);
        } else if tile < LONG_TILE / 4 {
            self.halvings = self.halvings.saturating_sub(1);
        }
    }
}

impl Pass<'_> {
    /// An error leaves the target fit to show: with loops cut short, or as `below` if the frame was given up.
    pub fn draw(&self, canvas: &mut Canvas, below: &Texture) -> Result<()> {
        let pace = canvas.keep("pace", self.program.key, |_| Arc::new(Mutex::new(Pace::default())));
        let (pace, recorder, shown) = (&mut *pace.lock(), &canvas.recorder, canvas.clipped_edges());
        let mut params = TileParams {
            pixel: [0, 1].map(|axis| canvas.scene_size[axis] / canvas.size[axis] as f32),
            scene_height: canvas.scene_size[1],
            has_alpha: self.has_alpha.into(),
            test_turns: 5,
            ..Zeroable::zeroed()
        };
        // The clock starts after the first tile, which also waits for the layers below and for the driver's compiler.
        let (mut corner, mut first_done, mut outcome) = ([shown[0], shown[1]], None::<Instant>, Ok(()));
        while corner[1] < shown[3] && recorder.check().is_ok() {
            if first_done.is_some_and(|done| done.elapsed().as_secs_f64() > limits().shader_frame_seconds) {
                recorder.copy(below, self.target);
                return Err(given_up(canvas.size));
            }
            params.fuel = pace.fuel();
            let has_most_fuel = params.fuel == limits().shader_work;
            params.marks = (self.program.has_loops && !(has_most_fuel && outcome.is_err())).into();
            let (tile, started) = (tile_at(corner, shown, self.tile_pixels(recorder, pace)), Instant::now());
            self.draw_tile(recorder, tile, &params);
            let is_marked = params.marks == 1 && self.is_marked(recorder, tile);
            if params.marks == 0 && tile != shown {
                self.wait(recorder);
            }
            match first_done {
                Some(_) => pace.note_time(started.elapsed()),
                None => first_done = Some(Instant::now()),
            }
            if !is_marked {
                corner = if tile[2] < shown[2] { [tile[2], tile[1]] } else { [shown[0], tile[3]] };
                // With the frame in one tile, less fuel has nothing to gain.
                if tile != shown {
                    pace.note_enough_fuel();
                }
            } else if has_most_fuel {
                outcome = Err(cut_short());
            } else {
                (pace.doublings, pace.calm_tiles) = (pace.doublings + 1, 0);
            }
        }
        outcome
    }

    /// Draws all of a small target, and waits for it.
    pub fn draw_without_fuel(&self, recorder: &Recorder) {
        let [width, height] = self.target.size();
        self.draw_tile(recorder, [0, 0, width, height], &Zeroable::zeroed());
        self.wait(recorder);
    }

    fn tile_pixels(&self, recorder: &Recorder, pace: &Pace) -> u64 {
        let work = if recorder.gpu.is_software() { SOFTWARE_WORK } else { HARDWARE_WORK } >> pace.halvings;
        match self.program.has_loops {
            true => (work / (self.program.size + u64::from(pace.fuel()))).min(MOST_PIXELS_READ),
            false => work / self.program.size.max(1),
        }
    }

    fn draw_tile(&self, recorder: &Recorder, tile: [u32; 4], params: &TileParams) {
        recorder.clip(Some((self.target.clone(), tile)));
        recorder.fill(
            &self.program.pipeline,
            self.target,
            &[self.binds, &[("tarn_tile", uniform(params))]].concat(),
        );
    }

    fn wait(&self, recorder: &Recorder) {
        recorder.collect(recorder.ask_texture(self.target, [0, 0], [1, 1]), &mut [0; 4]);
    }

    /// Waits for the tile, and says whether any of its pixels ran out of fuel.
    fn is_marked(&self, recorder: &Recorder, [left, top, right, bottom]: [u32; 4]) -> bool {
        let size = [right - left, bottom - top];
        let lease = budget::reserve(4 * Grid::cells(size) as u64, "a tile of the shader");
        let Some(_lease) = recorder.or_fail(lease) else { return false };
        let mut pixels = vec![0u32; Grid::cells(size)];
        recorder.collect(
            recorder.ask_texture(self.target, [left, top], size),
            bytemuck::cast_slice_mut(&mut pixels),
        );
        pixels.contains(&u32::from_ne_bytes(MARK))
    }
}

/// The left, top, right and bottom of a tile of about so many `pixels` within `shown`: whole rows, or part of a few.
fn tile_at([left, top]: [u32; 2], shown: [u32; 4], pixels: u64) -> [u32; 4] {
    let blocks = |side: u64| (side.min(1 << 16) as u32 / SMALLEST_SIDE).max(1) * SMALLEST_SIDE;
    let height = if left == shown[0] { blocks(pixels / u64::from(shown[2] - left)) } else { SMALLEST_SIDE };
    let right = if height > SMALLEST_SIDE { shown[2] } else { left + blocks(pixels / u64::from(height)) };
    [left, top, right.min(shown[2]), shown[3].min(top + height)]
}

fn given_up([width, height]: [u32; 2]) -> Error {
    let seconds = limits().shader_frame_seconds;
    Error::invalid(format!(
        "a frame of {width}×{height} took too long, and was given up after {seconds} s; \
         see that its loops end, or ask for a smaller frame"
    ))
    .hint("--max-shader-frame-seconds")
}

fn cut_short() -> Error {
    Error::invalid(format!(
        "a pixel's loops ran too long, and were cut short; they can take {} operations, and on Mesa 65,535 turns",
        limits().shader_work
    ))
    .hint("--max-shader-work")
}
