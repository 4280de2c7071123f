//! `tarn export`: fields of any scene as files, without a server.

use std::path::PathBuf;

use super::batch::{self, Batch};
use super::engine::{self, Engine};
use super::maps;
use super::output::{self, Output, Taken};
use super::playback::{self, DEFAULT_FPS, DEFAULT_SECONDS, Playback, seconds};
use super::progress::Progress;
use crate::base::{Error, Result};
use crate::formats::field::ExportOptions;
use crate::runner::Override;

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    work: Work,
    #[command(flatten)]
    engine: Engine,
}

#[derive(clap::Args)]
struct Work {
    /// A Lua script, scene document, mesh file, snapshot or preset.
    #[arg(value_name = "FILE|PRESET")]
    source: PathBuf,
    /// A field and its file, such as `terrain.height=land.glb` or `terrain.flow=flow.png,scale=log`. Repeat it
    /// for several. %04d in a name numbers frames.
    #[arg(long = "field", value_name = "LAYER.FIELD=FILE[,OPTION=VALUE…]", required = true)]
    fields: Vec<String>,
    /// Scene seconds to let pass first.
    #[arg(long, default_value_t = 0.0, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    at: f64,
    /// The length of numbered frames [default: 4]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// Numbered frames per second [default: 30]
    #[arg(long, allow_negative_numbers = true)]
    fps: Option<f64>,
    /// Overrides the scene's seed.
    #[arg(long)]
    seed: Option<u64>,
    /// Sets a parameter, such as `terrain.grid=1009,1009`, or a key of the scene. Repeat it for several.
    #[arg(long = "set", value_name = "LAYER.KEY=VALUE")]
    overrides: Vec<Override>,
    /// Write every map and texture at a size that unreal, unity or godot accepts, and print what to enter there.
    #[arg(long = "for", id = "for", value_name = "ENGINE")]
    target: Option<String>,
    /// Cut each file that has %x or %y in its name into tiles, which share their edges and one range.
    #[arg(long, value_name = "ACROSS,DOWN", value_parser = output::tiles)]
    tiles: Option<[u32; 2]>,
}

/// One `--field`.
struct Wanted {
    layer: String,
    field: String,
    output: Output,
    is_numbered: bool,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let Self { mut work, engine } = self;
        let (setup, progress) = (engine.start()?, Progress::new()?);
        let mut wanted = work.wanted()?;
        let times = work.times(wanted.iter().any(|wanted| wanted.is_numbered))?;
        work.overrides.splice(..0, work.seed.map(|seed| Override::new("seed", &seed.to_string())));
        let load = || -> Result<Playback> {
            progress.begin("starting");
            let runner = engine::load(&setup, &work.source, &work.overrides, &progress)?;
            Ok(Playback { runner, source: work.source.clone(), progress: progress.clone() })
        };

        // Frames that were each stretched over their own range would flicker. A scene repeats exactly, so it
        // is run once to measure them.
        let needs_range = |wanted: &Wanted| wanted.is_numbered && wanted.output.needs_range();
        if times.len() > 1 && wanted.iter().any(needs_range) {
            let mut ranges = vec![None; wanted.len()];
            play(&load()?, &wanted, &times, "measuring", |index, _, taken| {
                let both = ranges[index].into_iter().chain(taken.grid.range());
                ranges[index] =
                    both.reduce(|[low, high]: [f32; 2], [min, max]| [low.min(min), high.max(max)]);
                Ok(())
            })?;
            for (wanted, range) in wanted.iter_mut().zip(ranges).filter(|(wanted, _)| wanted.is_numbered) {
                range.inspect(|&range| wanted.output.keep_range(range, None));
            }
        }
        let mut batch = Batch::default();
        play(&load()?, &wanted, &times, "writing", |index, frame, taken| {
            let Wanted { output, is_numbered, .. } = &wanted[index];
            output.write(taken.source(), is_numbered.then_some(frame), &mut batch, &progress)
        })?;
        for Wanted { output, .. } in wanted.iter().filter(|wanted| wanted.is_numbered) {
            batch.say(format!("{} frames", times.len()));
            if let Some(older) = output.name([0, 0], Some(times.len())).filter(|next| next.exists()) {
                batch.warn(format!(
                    "older frames follow the new ones, from {} on; remove them",
                    older.display()
                ));
            }
        }
        batch.finish(progress)
    }
}

impl Work {
    fn wanted(&self) -> Result<Vec<Wanted>> {
        let target = maps::parse_flags::<ExportOptions>("--", &[("for", &self.target)])?.engine;
        let parse = |text: &String| {
            let wrong = || {
                output::expected("LAYER.FIELD=FILE, as in terrain.height=land.png", text).within("--field")
            };
            let (name, file) = text.split_once('=').ok_or_else(wrong)?;
            let (layer, field) = name.split_once('.').ok_or_else(wrong)?;
            let tiles = self.tiles.filter(|_| file.contains("%x") || file.contains("%y"));
            let output = Output::parse(field, file, tiles, |options, format, _| {
                target.inspect(|&engine| options.accompany(engine, format));
            })?;
            let is_numbered = output.name([0, 0], Some(0)).is_some();
            Ok(Wanted { layer: layer.into(), field: field.into(), output, is_numbered })
        };
        let wanted: Vec<_> = self.fields.iter().map(parse).collect::<Result<_>>()?;
        batch::check_distinct(wanted.iter().map(|wanted| &wanted.output.path))?;
        if self.tiles.is_some() && wanted.iter().all(|wanted| wanted.output.tiles.is_none()) {
            return Err(Error::invalid("--tiles needs %x and %y in a file's name, as in land_x%x_y%y.png"));
        }
        if let Some(Wanted { output, .. }) = wanted.first().filter(|_| target.is_some())
            && wanted.iter().all(|wanted| wanted.output.options.engine.is_none())
        {
            // It says which formats would do.
            ExportOptions { engine: target, ..output.options.clone() }.check(output.format)?;
        }
        Ok(wanted)
    }

    /// In scene seconds.
    fn times(&self, is_numbered: bool) -> Result<Vec<f64>> {
        if !is_numbered && (self.duration.is_some() || self.fps.is_some()) {
            return Err(Error::invalid(
                "--duration and --fps need %04d in a file's name, to number the frames",
            ));
        }
        let fps = self.fps.unwrap_or(DEFAULT_FPS);
        let frames = if is_numbered {
            playback::frame_count(self.duration.unwrap_or(DEFAULT_SECONDS), fps)?
        } else {
            1
        };
        Ok((0..frames).map(|frame| self.at + f64::from(frame) / fps).collect())
    }
}

/// Hands `take` the index of each wanted field, the frame, and the field then. One with no number is of frame 0.
fn play(
    playback: &Playback,
    wanted: &[Wanted],
    times: &[f64],
    label: &str,
    mut take: impl FnMut(usize, usize, Taken) -> Result<()>,
) -> Result<()> {
    let (runner, progress) = (&playback.runner, &playback.progress);
    let origin = runner.scene().tick();
    let named = |error: Error| error.within("--field");
    // A handler may yet add a layer, but most mistakes are found before the wait.
    for Wanted { layer, field, .. } in
        wanted.iter().filter(|wanted| runner.scene().kind_of(&wanted.layer).is_ok())
    {
        runner.scene().field_size(layer, field).map_err(named)?;
    }
    progress.begin("simulating");
    playback.run_until(origin, times[0], true)?;
    progress.begin(label);
    for (frame, &time) in times.iter().enumerate() {
        playback.run_until(origin, time, false)?;
        for (index, Wanted { layer, field, output, is_numbered }) in wanted.iter().enumerate() {
            progress.set((frame * wanted.len() + index) as f32 / (times.len() * wanted.len()) as f32)?;
            if *is_numbered || frame == 0 {
                take(index, frame, Taken::of(&runner.scene(), layer, field, output).map_err(named)?)?;
            }
        }
    }
    Ok(())
}
