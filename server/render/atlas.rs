//! Many small pictures in one texture, each about as large as it is shown, so that one draw can show them all.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{COLOR, Canvas, Draw, Picture, Pipeline, key_of};
use crate::base::Grid;
use crate::device::{Bind, Texture, uniform};

/// The built-in pictures of things.
pub const FIGURES: [&str; 5] = ["leaf", "lily", "koi", "boat", "flake"];

static GENERATORS: [Pipeline; FIGURES.len()] = [
    Pipeline::new("draw/figures/leaf", "leaf").vertex("corner", &[]),
    Pipeline::new("draw/figures/lily", "lily").vertex("corner", &[]),
    Pipeline::new("draw/figures/koi", "koi").vertex("corner", &[]),
    Pipeline::new("draw/figures/boat", "boat").vertex("corner", &[]),
    Pipeline::new("draw/figures/flake", "flake").vertex("corner", &[]),
];
static ASSET: Pipeline = Pipeline::new("draw/figures/asset", "asset").vertex("corner", &[]);

/// The longest side of an atlas, and of a built-in picture. Tiles that do not fit are all made smaller.
const SIDE: u32 = 4096;
const BUILT_IN_SIDE: u32 = 1024;
/// Generating a texel takes about as long as this many pixels of a plain pass.
const COST: u64 = 16;

#[derive(Clone)]
pub enum Figure {
    /// An index into [`FIGURES`].
    BuiltIn(usize),
    Asset(Arc<Picture>),
}

/// A figure at one size.
#[derive(Clone)]
pub struct Tile {
    figure: Figure,
    variant: u32,
    size: [u32; 2],
    is_blurred: bool,
}

type TileKey = ((bool, u64), u32, [u32; 2], bool);

#[derive(Clone)]
pub struct Atlas {
    pub texture: Texture,
    places: Arc<BTreeMap<TileKey, [f32; 4]>>,
}

/// Its twin is in `shaders/draw/figures/common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct TileParams {
    place: [f32; 4],
    shape: [f32; 2],
    blur: f32,
    variant: u32,
}

impl Figure {
    /// An asset hides the built-in picture of its name.
    pub fn new(name: &str, asset: Option<Arc<Picture>>) -> Option<Self> {
        asset.map(Self::Asset).or_else(|| FIGURES.iter().position(|known| *known == name).map(Self::BuiltIn))
    }

    pub fn key(&self) -> (bool, u64) {
        match self {
            Self::BuiltIn(index) => (false, *index as u64),
            Self::Asset(picture) => (true, picture.id),
        }
    }

    /// Its width and height, as shares of the longer.
    pub fn shape(&self) -> [f32; 2] {
        match self {
            Self::BuiltIn(index) => [1.0, if matches!(FIGURES[*index], "koi" | "boat") { 0.5 } else { 1.0 }],
            Self::Asset(picture) => {
                let size = picture.size().map(|side| side as f32);
                size.map(|side| side / size[0].max(size[1]))
            }
        }
    }

    pub fn swims(&self) -> bool {
        matches!(self, Self::BuiltIn(index) if FIGURES[*index] == "koi")
    }
}

impl Tile {
    /// For showing with so many frame pixels along its longer side. It has more texels than that, as far as
    /// the figure does, in few enough steps that things of about one size share a tile.
    pub fn new(figure: &Figure, variant: u32, pixels: f32) -> Self {
        let texels = ((2.0 * pixels.max(4.0).log2()).ceil() / 2.0).exp2().ceil() as u32;
        let (most, variant) = match figure {
            Figure::BuiltIn(_) => (BUILT_IN_SIDE, variant),
            Figure::Asset(picture) => (picture.size()[0].max(picture.size()[1]).min(SIDE), 0),
        };
        let size = figure.shape().map(|side| ((side * texels.min(most) as f32).round() as u32).max(1));
        Self { figure: figure.clone(), variant, size, is_blurred: false }
    }

    pub fn blurred(figure: &Figure, variant: u32, texels: u32) -> Self {
        Self { is_blurred: true, ..Self::new(figure, variant, texels as f32) }
    }

    fn key(&self) -> TileKey {
        (self.figure.key(), self.variant, self.size, self.is_blurred)
    }

    /// `place` is in texels.
    fn draw(&self, canvas: &mut Canvas, atlas: &Texture, place: [u32; 4]) {
        let size = [place[2], place[3]];
        let blur = if self.is_blurred { 7.0 } else { 2.0 } / size[0].max(size[1]) as f32;
        let params = TileParams {
            place: shares(place, atlas),
            shape: self.figure.shape(),
            blur,
            variant: self.variant,
        };
        let (pipeline, picture) = match &self.figure {
            Figure::BuiltIn(index) => (&GENERATORS[*index], canvas.blank()),
            Figure::Asset(picture) => {
                let shrink = [0, 1].map(|axis| picture.size()[axis] as f32 / size[axis] as f32);
                (&ASSET, picture.texture(&canvas.recorder, shrink))
            }
        };
        let binds =
            [("tile", uniform(&params)), ("picture", Bind::Texture(&picture)), ("bilinear", Bind::CLAMP)];
        let draw = Draw { vertices: 6, pixels: Some(COST * Grid::cells(size) as u64), ..Draw::SCREEN };
        canvas.recorder.draw(pipeline, atlas, &binds, draw);
    }
}

impl Atlas {
    /// The drawing layer's atlas, which is made again only when the tiles are other ones.
    pub fn of<'a>(canvas: &mut Canvas, tiles: impl IntoIterator<Item = &'a Tile>) -> Self {
        let tiles: BTreeMap<_, _> = tiles.into_iter().map(|tile| (tile.key(), tile)).collect();
        canvas.keep("atlas", key_of(tiles.keys().collect::<Vec<_>>()), |canvas| {
            let mut tiles: Vec<_> = tiles.into_values().collect();
            tiles.sort_by_key(|tile| std::cmp::Reverse(tile.size[1]));
            let fitted =
                (0..u32::BITS).map(|halvings| shelve(&tiles, halvings)).find(|(size, _)| size[1] <= SIDE);
            let (size, places) = fitted.unwrap_or(([1, 1], Vec::new()));
            let texture = canvas.recorder.texture("atlas", size, COLOR);
            canvas.recorder.clear(&texture);
            tiles.iter().zip(&places).for_each(|(tile, place)| tile.draw(canvas, &texture, *place));
            let places = tiles.iter().zip(places).map(|(tile, place)| (tile.key(), shares(place, &texture)));
            Self { places: Arc::new(places.collect()), texture }
        })
    }

    /// A tile's left, top, width and height, as shares of the texture's.
    pub fn place(&self, tile: &Tile) -> [f32; 4] {
        self.places.get(&tile.key()).copied().unwrap_or_default()
    }
}

/// Lays tiles in rows, tallest first. Gives the size that they take, and each one's place.
fn shelve(tiles: &[&Tile], halvings: u32) -> ([u32; 2], Vec<[u32; 4]>) {
    let sizes: Vec<_> = tiles.iter().map(|tile| tile.size.map(|side| (side >> halvings).max(1))).collect();
    let area: usize = sizes.iter().map(|&size| Grid::cells(size)).sum();
    let widest = sizes.iter().map(|size| size[0]).fold(area.isqrt() as u32, u32::max);
    let (width, mut left, mut top, mut bottom) = (widest.next_power_of_two().min(SIDE), 0, 0, 1);
    let place = |[across, down]: [u32; 2]| {
        if left + across > width {
            (left, top) = (0, bottom);
        }
        (left, bottom) = (left + across, bottom.max(top + down));
        [left - across, top, across, down]
    };
    let places = sizes.into_iter().map(place).collect();
    ([width, bottom], places)
}

fn shares(place: [u32; 4], atlas: &Texture) -> [f32; 4] {
    [0, 1, 2, 3].map(|index| place[index] as f32 / atlas.size()[index % 2] as f32)
}
