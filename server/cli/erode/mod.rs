//! `tarn erode`: from a map or noise to eroded files, through a scene with one terrain layer.

mod arguments;
mod preview;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use self::arguments::FieldOutput;
use self::preview::Preview;
use super::engine::Engine;
use super::maps::{Batch, InputFlags, Output, OutputFlags};
use super::progress::Progress;
use crate::base::{Error, Georeference, Grid, Object, Result, declare};
use crate::formats::field::{self, Imported};
use crate::layers::{self, KindInfo};
use crate::runner::Source;
use crate::scene::Scene;

/// The layer's kind, and so its name.
const TERRAIN: &str = "terrain";
const HEIGHT: &str = "height";
const ERODE: &str = "erode";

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
    height: Output,
    fields: Vec<FieldOutput>,
    preview: Option<Preview>,
}

impl Erode {
    pub fn run(self) -> Result<()> {
        let Self { work, engine } = self;
        let (setup, progress) = (engine.start()?, Progress::new()?);
        // Everything that can be refused is, before the long work begins.
        let terrain = layers::kind(TERRAIN)?;
        let steps: Vec<_> =
            work.steps.iter().map(|step| arguments::step(terrain, step)).collect::<Result<_>>()?;
        let (params, outputs) = (work.params(terrain)?, work.outputs(terrain)?);
        let map = work.read_input(&progress)?;

        let input_range = map.as_ref().and_then(|map| map.range);
        let runner = progress.runner(&setup, work.scene(params, map.as_ref()))?;
        if let Some((path, Imported { grid, georeference, .. })) = work.input.as_ref().zip(map) {
            let written = runner.scene_mut().write_field(TERRAIN, HEIGHT, grid, georeference);
            written.map_err(|error| error.within(path.display()))?;
        }
        for (number, (text, step)) in (1..).zip(work.steps.iter().zip(steps)) {
            progress.begin(format!("{number}/{} {text}", work.steps.len()));
            progress.set(0.0)?;
            runner.scene_mut().act(TERRAIN, ERODE, step)?;
        }

        progress.begin("writing");
        let mut batch = Batch::default();
        if let Some(preview) = &outputs.preview {
            preview.add_to(&mut batch, &runner.scene())?;
        }
        let land = Land::of(&runner.scene(), &outputs)?;
        // The scene's memory is the encoders' now.
        drop(runner);
        land.add_to(&mut batch, outputs, input_range, &progress)?;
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
        let fields = self.fields.iter().map(|field| FieldOutput::parse(terrain, field, &height));
        let fields: Vec<_> = fields.collect::<Result<_>>()?;
        let preview = self.preview.clone().map(Preview::new).transpose()?;
        let mut seen = BTreeSet::new();
        for path in fields.iter().map(|field| &field.output.path).chain([&height.path]).chain(&self.preview) {
            if !seen.insert(path::absolute(path).unwrap_or_else(|_| path.clone())) {
                return Err(Error::invalid(format!("{} is named for two outputs", path.display())));
            }
        }
        Ok(Outputs { height, fields, preview })
    }

    fn read_input(&self, progress: &Progress) -> Result<Option<Imported>> {
        if let (None, Some(flag)) = (&self.input, self.input_flags.first_given()) {
            return Err(Error::invalid(format!("{flag} describes IN, but no IN is given")));
        }
        progress.begin(if self.input.is_some() { "reading" } else { "noise" });
        self.input.as_ref().map(|path| self.input_flags.read(path)).transpose()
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

/// What is left to write once the scene is gone.
struct Land {
    fields: BTreeMap<&'static str, Arc<Grid>>,
    georeference: Option<Georeference>,
    cell_size: Option<f64>,
}

impl Land {
    fn of(scene: &Scene, outputs: &Outputs) -> Result<Self> {
        let names: BTreeSet<_> = outputs.fields.iter().map(|field| field.name).chain([HEIGHT]).collect();
        let fields = names.into_iter().map(|name| Ok((name, scene.read_field(TERRAIN, name)?)));
        let (georeference, cell_size) = scene.georeference(TERRAIN)?;
        Ok(Self { fields: fields.collect::<Result<_>>()?, georeference, cell_size })
    }

    fn add_to(
        &self,
        batch: &mut Batch,
        outputs: Outputs,
        input_range: Option<[f32; 2]>,
        progress: &Progress,
    ) -> Result<()> {
        let encode = |name: &str, output: &Output| {
            let source = field::Source {
                grid: &self.fields[name],
                georeference: self.georeference.as_ref(),
                cell_size: self.cell_size,
            };
            output.encode(source, input_range.filter(|_| name == HEIGHT))
        };
        let Outputs { height, fields, .. } = outputs;
        let size = {
            let exported = encode(HEIGHT, &height)?;
            let report = [Some(height.describe(&exported)), height.engine_settings(&exported)];
            batch.add(&height.path, &exported.bytes, report.into_iter().flatten())?;
            exported.size
        };
        let files = 1.0 + fields.len() as f32;
        for (done, FieldOutput { name, mut output }) in (1..).zip(fields) {
            progress.set(done as f32 / files)?;
            output.options.size.get_or_insert(size);
            let exported = encode(name, &output)?;
            batch.add(&output.path, &exported.bytes, [output.describe(&exported)])?;
        }
        Ok(())
    }
}
