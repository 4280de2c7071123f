//! `tarn erode`: from a map or noise to eroded files, through a scene with one terrain layer.

mod arguments;
mod preview;

use std::path::PathBuf;

use serde_json::{Value, json};

use self::preview::Preview;
use super::batch::{self, Batch};
use super::engine::Engine;
use super::maps::{InputFlags, OutputFlags};
use super::output::{Output, Taken};
use super::progress::Progress;
use crate::base::{Error, Object, Result, declare};
use crate::formats::field::Imported;
use crate::layers::{self, KindInfo};
use crate::runner::Source;
use crate::scene::Scene;

/// The layer's kind, and so its name.
const TERRAIN: &str = "terrain";
const HEIGHT: &str = "height";
const ERODE: &str = "erode";
/// The share of the relief beyond which a cut is worth a warning.
const DEEP_CUT: f32 = 0.1;

#[derive(clap::Args)]
pub struct Erode {
    #[command(flatten)]
    work: Work,
    #[command(flatten)]
    engine: Engine,
}

#[derive(clap::Args)]
struct Work {
    /// The map to erode; with none, noise of --grid and --seed.
    #[arg(value_name = "IN")]
    input: Option<PathBuf>,
    /// An erosion, such as `thermal,talus=40`: rivers, paths, hydraulic or thermal. Repeat it to run several in order.
    #[arg(long = "step", value_name = "METHOD[,KEY=VALUE…]", default_value = "rivers")]
    steps: Vec<String>,
    /// Also write a field, such as `flow=flow.png,scale=log`, at the size of OUT. Repeat it for several.
    #[arg(long = "field", value_name = "NAME=FILE[,KEY=VALUE…]")]
    fields: Vec<String>,
    /// Also draw the result, as a PNG or JPEG.
    #[arg(long, value_name = "PICTURE")]
    preview: Option<PathBuf>,
    /// A cell's width in height units [default: the file's, else such that the relief is a sixth of the width]
    #[arg(long, value_name = "WIDTH", allow_hyphen_values = true)]
    cell_size: Option<String>,
    /// The size of the noise; one number for a square [default: 512,512]
    #[arg(long, value_name = "COLUMNS,ROWS", conflicts_with = "input")]
    grid: Option<String>,
    /// Decides the noise, and everything random in the erosion.
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Any other parameter of the terrain layer, such as `sea_level=0` or `noise.ridged=true`. Repeat it for several.
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    #[command(flatten)]
    output_flags: OutputFlags,
    #[command(flatten)]
    input_flags: InputFlags,
}

/// The files that a run writes.
struct Outputs {
    /// By their names, with `OUT` first.
    fields: Vec<(&'static str, Output)>,
    preview: Option<Preview>,
}

impl Erode {
    pub fn run(self) -> Result<()> {
        let Self { work, engine } = self;
        if engine.clock.is_some() {
            return Err(Error::invalid("--clock does nothing here; it is for a script's `scene.on_clock`"));
        }
        let (setup, progress) = (engine.start()?, Progress::new()?);
        // Everything that can be refused is, before the long work begins.
        let terrain = layers::kind(TERRAIN)?;
        let steps: Vec<_> =
            work.steps.iter().map(|step| arguments::step(terrain, step)).collect::<Result<_>>()?;
        let (params, outputs, mut batch) = (work.params(terrain)?, work.outputs(terrain)?, Batch::default());
        let map = work.read_input(&mut batch, &progress)?;

        let input_range = map.as_ref().and_then(|map| map.range);
        let runner = progress.runner(&setup, work.scene(params, map.as_ref()))?;
        if let Some((path, Imported { grid, georeference, .. })) = work.input.as_ref().zip(map) {
            let written = runner.scene_mut().write_field(TERRAIN, HEIGHT, grid, georeference);
            written.map_err(|error| error.within(path.display()))?;
        }
        for (number, (text, step)) in (1..).zip(work.steps.iter().zip(steps)) {
            progress.begin(format!("{number}/{} {text}", work.steps.len()));
            progress.set(0.0)?;
            erode(&mut runner.scene_mut(), step, &mut batch)?;
        }

        progress.begin("writing");
        if let Some(preview) = &outputs.preview {
            preview.add_to(&mut batch, &runner.scene())?;
        }
        let taken =
            outputs.fields.iter().map(|(name, output)| Taken::of(&runner.scene(), TERRAIN, name, output));
        let (taken, files) = (taken.collect::<Result<Vec<_>>>()?, outputs.fields.len() as f32);
        // The scene's memory is the encoders' now.
        drop(runner);
        for (done, ((name, mut output), taken)) in outputs.fields.into_iter().zip(taken).enumerate() {
            progress.set(done as f32 / files)?;
            input_range
                .filter(|_| name == HEIGHT)
                .inspect(|&range| output.keep_range(range, taken.grid.range()));
            output.write(taken.source(), None, &mut batch, &progress)?;
        }
        batch.finish(progress)
    }
}

impl Work {
    /// The terrain's parameters, with every default filled in.
    fn params(&self, terrain: &KindInfo) -> Result<Object> {
        let grid = self.grid.as_ref().map(|grid| match grid.contains(',') {
            true => format!("grid={grid}"),
            false => format!("grid={grid},{grid}"),
        });
        let flags = [
            ("--grid", grid),
            ("--cell-size", self.cell_size.as_ref().map(|width| format!("cell_size={width}"))),
        ];
        let flags = flags.into_iter().filter_map(|(flag, setting)| Some((flag, setting?)));
        let mut params = Object::new();
        for (flag, setting) in self.settings.iter().map(|setting| ("--set", setting.clone())).chain(flags) {
            let named = |error: Error| error.within(flag);
            declare::merge(&mut params, arguments::setting(terrain.params, &setting).map_err(named)?);
            params = terrain.complete(params).map_err(named)?;
        }
        terrain.complete(params)
    }

    fn outputs(&self, terrain: &KindInfo) -> Result<Outputs> {
        let height = self.output_flags.output()?;
        let fields = self.fields.iter().map(|field| arguments::field(terrain, field, &height));
        let mut fields: Vec<_> = fields.collect::<Result<_>>()?;
        fields.insert(0, (HEIGHT, height));
        let preview = self.preview.clone().map(Preview::new).transpose()?;
        batch::check_distinct(fields.iter().map(|(_, output)| &output.path).chain(&self.preview))?;
        Ok(Outputs { fields, preview })
    }

    fn read_input(&self, batch: &mut Batch, progress: &Progress) -> Result<Option<Imported>> {
        if let (None, Some(flag)) = (&self.input, self.input_flags.first_given()) {
            return Err(Error::invalid(format!("{flag} describes IN, but no IN is given")));
        }
        progress.begin(if self.input.is_some() { "reading" } else { "noise" });
        self.input.as_ref().map(|path| self.input_flags.read(path, batch)).transpose()
    }

    /// A paused scene in the shape of the map.
    fn scene(&self, mut layer: Object, map: Option<&Imported>) -> Source {
        let noise_size = || serde_json::from_value(layer["grid"].clone()).unwrap_or([1, 1]);
        let size = Preview::size(map.map_or_else(noise_size, |map| map.grid.size));
        if map.is_some() {
            // No noise is wasted on land that the map replaces.
            layer.insert("grid".into(), json!([1, 1]));
        }
        layer.insert("kind".into(), TERRAIN.into());
        let document =
            json!({ "size": size, "seed": self.seed, "running": false, "layers": [Value::Object(layer)] });
        Source::of(declare::to_object(&document))
    }
}

/// Runs a step. With no `max_depth`, `paths` cuts in proportion to a river's length, which few expect.
fn erode(scene: &mut Scene, step: Value, batch: &mut Batch) -> Result<()> {
    let is_unbounded = step["method"] == "paths" && step["max_depth"].is_null();
    let before = is_unbounded.then(|| scene.read_field(TERRAIN, HEIGHT)).transpose()?;
    scene.act(TERRAIN, ERODE, step)?;
    let Some(before) = before else { return Ok(()) };
    let (after, [low, high]) = (scene.read_field(TERRAIN, HEIGHT)?, before.range().unwrap_or_default());
    let deepest =
        before.values.iter().zip(&after.values).map(|(before, after)| before - after).fold(0.0, f32::max);
    if deepest > DEEP_CUT * (high - low) {
        let [deepest, relief, fit] = [deepest, high - low, 0.02 * (high - low)]
            .map(|length| format!("{length:.2e}").parse().unwrap_or(length));
        batch.warn(format!("paths cut {deepest} deep into a relief of {relief}; limit that, as with --step paths,max_depth={fit}"));
    }
    Ok(())
}
