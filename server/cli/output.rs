//! A field on its way to a file, or to tiles and numbered frames of it.

use std::path::PathBuf;
use std::sync::Arc;

use super::batch::{self, Batch};
use super::progress::Progress;
use crate::base::{Error, Georeference, Grid, RegionOptions, Result, declare, names};
use crate::formats::animation;
use crate::formats::field::{Export, ExportOptions, Format, Scenery, Source};
use crate::scene::{Excerpt, Scene};

pub struct Output {
    pub path: PathBuf,
    pub format: Format,
    pub options: ExportOptions,
    part: RegionOptions,
    /// How many across and down, if it is written in tiles.
    pub tiles: Option<[u32; 2]>,
    /// Whether it is land, so that an engine's scales are worth telling.
    pub is_height: bool,
}

/// A field of a scene, with all that its files may need. It outlives the scene.
pub struct Taken {
    pub grid: Arc<Grid>,
    georeference: Option<Georeference>,
    cell_size: Option<f64>,
    scenery: Scenery,
}

impl Output {
    /// Finds every fault that can be found before the work is done.
    pub fn new(path: PathBuf, options: ExportOptions, tiles: Option<[u32; 2]>) -> Result<Self> {
        let named = |error: Error| error.within(path.display());
        let format = Format::from_path(&path)
            .and_then(|format| options.check(format).map(|()| format))
            .map_err(named)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut marks = tiles.into_iter().flatten().zip(["%x", "%y"]);
        if marks.any(|(count, mark)| count > 1 && !name.contains(mark)) {
            return Err(named(Error::invalid(
                "--tiles needs %x and %y in the file's name, as in land_x%x_y%y.png",
            )));
        }
        batch::check_writable(&path)?;
        Ok(Self { path, format, options, part: RegionOptions::default(), tiles, is_height: true })
    }

    /// Reads `FILE[,KEY=VALUE…]` for a `field`. `adjust` is also given the keys that were stated.
    pub fn parse(
        field: &str,
        text: &str,
        tiles: Option<[u32; 2]>,
        adjust: impl FnOnce(&mut ExportOptions, Format, &[&str]),
    ) -> Result<Self> {
        let (file, mut pairs) = split_options(text);
        let part = declare::parse_pairs(pairs.extract_if(.., |(key, _)| key == "region" || key == "stride"))
            .map_err(|error| error.within("--field"))?;
        let mut options: ExportOptions =
            declare::parse_pairs(pairs.clone()).map_err(|error| error.within("--field"))?;
        let format = Format::from_path(file.as_ref()).map_err(|error| error.within(&file))?;
        adjust(&mut options, format, &pairs.iter().map(|(key, _)| &**key).collect::<Vec<_>>());
        Ok(Self { is_height: field == "height", part, ..Self::new(file.into(), options, tiles)? })
    }

    /// If it is stretched over no range of its own, takes this one, widened if the data leaves it.
    pub fn keep_range(&mut self, [low, high]: [f32; 2], data: Option<[f32; 2]>) {
        let [min, max] = data.unwrap_or([low, high]);
        let kept = [low.min(min), high.max(max)].map(f64::from);
        if self.needs_range() && kept[0] < kept[1] {
            self.options.range = Some(kept);
        }
    }

    pub fn needs_range(&self) -> bool {
        self.options.stretches(self.format) && self.options.range.is_none()
    }

    /// The name of a tile and a frame; `None` if it has no place for a frame's number.
    pub fn name(&self, [x, y]: [u32; 2], frame: Option<usize>) -> Option<PathBuf> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let tile =
            || self.path.with_file_name(name.replace("%x", &x.to_string()).replace("%y", &y.to_string()));
        let path = if self.tiles.is_some() { tile() } else { self.path.clone() };
        frame.map_or(Some(path.clone()), |frame| animation::numbered(&path, frame))
    }

    /// Adds its files, and what to tell the user: above all the range, which reading them back needs.
    pub fn write(
        &self,
        source: Source,
        frame: Option<usize>,
        batch: &mut Batch,
        progress: &Progress,
    ) -> Result<()> {
        let (shown, tiles @ [across, down]) = (self.path.display(), self.tiles.unwrap_or([1, 1]));
        let export =
            Export::new(source, self.format, &self.options, tiles).map_err(|error| error.within(&shown))?;
        for index in (0..down).flat_map(|y| (0..across).map(move |x| [x, y])) {
            progress.check()?;
            let path = self.name(index, frame).unwrap_or_else(|| self.path.clone());
            let exported = export.tile(index).map_err(|error| error.within(path.display()))?;
            batch.add(&path, &exported.bytes)?;
            if let Some(text) = &exported.projection {
                batch.add(&path.with_extension("prj"), text.as_bytes())?;
            }
            if frame.unwrap_or(0) == 0 {
                let ([columns, rows], [min, max]) = (exported.size, exported.range);
                let count = self.tiles.map(|_| format!("{across}×{down} tiles of ")).unwrap_or_default();
                if index == [0, 0] {
                    batch.say(format!("wrote {shown}: {count}{columns}×{rows}, range {min},{max}"));
                }
                exported.remark.filter(|_| self.is_height).into_iter().for_each(|remark| batch.say(remark));
                exported.warnings.into_iter().for_each(|warning| batch.warn(format!("{shown}: {warning}")));
            }
        }
        Ok(())
    }
}

impl Taken {
    pub fn of(scene: &Scene, layer: &str, field: &str, output: &Output) -> Result<Self> {
        let Excerpt { reading, georeference, cell_size, scenery, .. } =
            scene.ask_excerpt(layer, field, output.part, output.options.shows_ground(output.format))?;
        Ok(Self { grid: reading.collect()?, georeference, cell_size, scenery })
    }

    pub fn source(&self) -> Source<'_> {
        let Self { grid, georeference, cell_size, scenery } = self;
        Source { grid, georeference: georeference.as_ref(), cell_size: *cell_size, scenery }
    }
}

/// Reads the value of `--tiles`.
pub fn tiles(text: &str) -> Result<[u32; 2], &'static str> {
    let (across, down) = text.split_once([',', 'x']).unwrap_or((text, text));
    let count = |text: &str| text.trim().parse().ok().filter(|count| (1..1 << 16).contains(count));
    count(across).zip(count(down)).map(Into::into).ok_or("expected how many across and down, as in 2,2")
}

/// Splits `HEAD,KEY=VALUE,…`. A comma that starts no `KEY=` belongs to what is before it, as in `range=0,1`.
pub fn split_options(text: &str) -> (String, Vec<(String, String)>) {
    let mut pieces = text.split(',');
    let (mut head, mut pairs) =
        (pieces.next().unwrap_or_default().to_owned(), Vec::<(String, String)>::new());
    for piece in pieces {
        match piece.split_once('=') {
            Some((key, value)) => pairs.push((key.trim().into(), value.into())),
            None => pairs.last_mut().map_or(&mut head, |(_, value)| value).extend([",", piece]),
        }
    }
    (head, pairs)
}

pub fn expected(form: &str, text: &str) -> Error {
    Error::invalid(format!("expected {form}, not {}", names::quoted(text)))
}
