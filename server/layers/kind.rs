//! What a kind of layer implements, and what it is told about its scene.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::action::Action;
use super::effect::Effects;
use crate::assets::Named;
use crate::base::declare::Declared;
use crate::base::hash::hash2;
use crate::base::{Error, Georeference, Grid, Object, Result};
use crate::compute::Backend;
use crate::render::{Drawable, Picture};

/// A kind of layer.
///
/// A change happens in two stages, so that a refused one changes nothing: [`Kind::check`] finds
/// every reason to refuse, and what follows it cannot fail. Methods that take a field are only
/// called with one of [`Kind::FIELDS`].
pub trait Kind: Sized + 'static {
    const NAME: &'static str;
    const FIELDS: &'static [Field] = &[];
    /// Whether weather can land on it.
    const CATCHES: bool = false;
    /// Whether it calls [`Env::effects`]. It is then configured again whenever they change.
    const USES_EFFECTS: bool = false;

    /// Its doc comment describes the kind.
    type Params: Declared + Serialize + Clone;

    fn actions() -> Vec<Action<Self>> {
        Vec::new()
    }

    /// Checks what the schema cannot, without allocating, and says what the layer will need.
    /// Pictures are not found yet.
    fn check(params: &Self::Params, env: &Env) -> Result<Needs>;

    fn new(params: Self::Params, env: &Env) -> Self;

    fn params(&self) -> &Self::Params;

    /// The parameters as they are read back, if that fills in defaults which [`Kind::params`]
    /// leaves open so that they can change.
    fn shown_params(&self) -> Option<Self::Params> {
        None
    }

    /// Whether these parameters, or the scene's size changing to `env.size`, need a fresh start.
    fn must_restart(&self, _params: &Self::Params, _env: &Env) -> bool {
        false
    }

    /// Takes new parameters and keeps its state. Also called when a picture that it uses is replaced.
    fn configure(&mut self, params: Self::Params, env: &Env);

    /// Moves on from `env.tick`. The result must not depend on how ticks are batched.
    fn step(&mut self, _ticks: u32, _env: &Env) {}

    /// Hands over what the last tick has done to the layer named by [`Needs::onto`].
    fn take_downfall(&mut self) -> Downfall {
        Downfall::default()
    }

    fn catch(&mut self, _downfall: &Downfall, _env: &Env) {}

    /// `None` if there is nothing to draw.
    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>>;

    /// Its figures, other than the sizes of its fields.
    fn status(&self, _env: &Env) -> Object {
        Object::new()
    }

    fn field_size(&self, _field: &str) -> [u32; 2] {
        [0, 0]
    }

    fn read(&self, _field: &str) -> Grid {
        Grid::default()
    }

    /// The values of some cells. Probes and scripts call it every tick, so a kind with large fields
    /// does better than this.
    fn read_cells(&self, field: &str, cells: &[[u32; 2]]) -> Vec<f32> {
        let grid = self.read(field);
        cells.iter().map(|&[column, row]| grid.at(column, row)).collect()
    }

    /// Where its grid lies, and a cell's width in height units, for files that record them.
    fn georeference(&self) -> (Option<Georeference>, Option<f64>) {
        (None, None)
    }

    /// If writing a field takes over the size of the map: the parameters that it would leave.
    /// Otherwise the map is resampled to the field's size.
    fn params_after_write(&self, _field: &str, _size: [u32; 2]) -> Option<Self::Params> {
        None
    }

    /// Replaces a writable field. The values are within the field's range.
    fn write(&mut self, _field: &str, _grid: Grid, _place: Option<Georeference>, _env: &Env) {}

    /// All the state that continuing bit-identically takes. Its names are part of the snapshot format.
    fn save(&self) -> Saved {
        Saved::default()
    }

    /// Restores saved state into a new layer. It comes from a file, so nothing in it is trusted.
    fn load(&mut self, _saved: Saved, _env: &Env) -> Result<()> {
        Ok(())
    }
}

/// What a layer knows of its scene.
#[derive(Clone)]
pub struct Env<'a> {
    pub backend: Backend,
    /// In scene pixels.
    pub size: [u32; 2],
    pub tick_rate: f64,
    /// The scene's seed, folded to the width of the kernels' hash.
    pub seed: u32,
    pub tick: u64,
    /// The layer's own.
    pub name: &'a str,
    /// Those of [`Needs::pictures`] that are not built in.
    pub pictures: &'a Named,
    pub effects: Rc<dyn Effects>,
}

impl Env<'_> {
    /// The same scene, as the layer with this name and these pictures sees it.
    pub fn of<'a>(&self, name: &'a str, pictures: &'a Named) -> Env<'a> {
        Env { name, pictures, effects: self.effects.clone(), ..*self }
    }

    /// A seed that differs from layer to layer, for a kind of which two must not be alike.
    pub fn own_seed(&self) -> u32 {
        self.name.bytes().fold(self.seed, |seed, byte| hash2(byte.into(), seed))
    }

    /// Scene time in seconds.
    pub fn time(&self) -> f64 {
        self.tick as f64 / self.tick_rate
    }

    pub fn picture(&self, name: &Option<String>) -> Option<Arc<Picture>> {
        self.pictures.get(name.as_ref()?).cloned()
    }
}

/// What a layer asks of its scene.
#[derive(Default)]
pub struct Needs {
    /// The most memory that it will use, frozen copies for drawing and saving included.
    pub bytes: u64,
    pub pictures: Vec<PictureNeed>,
    /// The layer that its landings go to.
    pub onto: Option<String>,
}

pub struct PictureNeed {
    /// The parameter that names it.
    pub key: &'static str,
    pub name: String,
    /// Names that the layer can do without an asset for.
    pub built_in: &'static [&'static str],
}

impl Needs {
    pub fn bytes(bytes: u64) -> Self {
        Self { bytes, ..Self::default() }
    }

    /// Adds the picture that the parameter `key` names, if it names one.
    pub fn picture(
        mut self,
        key: &'static str,
        name: &Option<String>,
        built_in: &'static [&'static str],
    ) -> Self {
        self.pictures.extend(name.clone().map(|name| PictureNeed { key, name, built_in }));
        self
    }
}

/// A 2D array of `f32` that a layer shows to the outside.
#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Field {
    pub name: &'static str,
    pub description: &'static str,
    pub writable: bool,
    /// The least and greatest value that may be written.
    #[serde(skip)]
    pub range: [f32; 2],
    /// Whether NaN may be written.
    #[serde(skip)]
    pub no_data: bool,
}

impl Field {
    /// The range of a field with no natural bounds: far past any real height, and far from overflow.
    pub const ANY: [f32; 2] = [-1e12, 1e12];

    pub const fn read_only(name: &'static str, description: &'static str) -> Self {
        Self { name, description, writable: false, range: Self::ANY, no_data: false }
    }

    pub const fn writable(name: &'static str, description: &'static str, range: [f32; 2]) -> Self {
        Self { name, description, writable: true, range, no_data: false }
    }

    /// Refuses a grid with a value that must not get into a solver, naming its cell.
    pub fn check(&self, grid: &Grid) -> Result<()> {
        let [least, most] = self.range;
        let allowed = |value: &f32| (least..=most).contains(value) || (self.no_data && value.is_nan());
        let Some(index) = grid.values.iter().position(|value| !allowed(value)) else { return Ok(()) };
        let (name, value, column, row) =
            (self.name, grid.values[index], index % grid.columns(), index / grid.columns());
        Err(Error::invalid(format!(
            "`{name}` cannot be {value:?} at cell [{column}, {row}]; it takes finite numbers from {least:?} to {most:?}"
        )))
    }
}

/// What a tick of weather does to the layer that it lands on.
#[derive(Default)]
pub struct Downfall {
    /// In a repeatable order.
    pub landings: Vec<Landing>,
    /// The share of the snow already lying there that melts.
    pub melted: f32,
}

/// A raindrop or snowflake that has reached the ground, in scene pixels.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    pub x: f32,
    pub y: f32,
    pub mass: f32,
    pub is_snow: bool,
    /// A random number of its own, 0 to 1.
    pub luck: f32,
}

/// A layer's state: grids, which become `.npy` files bit for bit, and small values, which go in `scene.json`.
#[derive(Clone, Default)]
pub struct Saved {
    pub grids: BTreeMap<String, Grid>,
    pub values: Object,
}

impl Saved {
    pub fn with_grid(mut self, name: &str, grid: impl Into<Option<Grid>>) -> Self {
        self.grids.extend(grid.into().map(|grid| (name.to_owned(), grid)));
        self
    }

    pub fn with_value(mut self, name: &str, value: impl Serialize) -> Self {
        self.values.insert(name.to_owned(), serde_json::json!(value));
        self
    }

    /// Takes a grid that may be absent, but otherwise has `size` and values that `field` allows.
    pub fn optional_grid(&mut self, name: &str, size: [u32; 2], field: &Field) -> Result<Option<Grid>> {
        let Some(grid) = self.grids.remove(name) else { return Ok(None) };
        if grid.size != size {
            return Err(Error::invalid(format!(
                "the saved `{name}` is {:?}, but the layer's grid is {size:?}",
                grid.size
            )));
        }
        // A solver may have carried a value past what can be written, so only natural bounds apply.
        let range = field
            .range
            .map(|bound| if Field::ANY.contains(&bound) { f32::MAX.copysign(bound) } else { bound });
        Field { range, ..*field }.check(&grid).map(|()| Some(grid))
    }

    pub fn grid(&mut self, name: &str, size: [u32; 2], field: &Field) -> Result<Grid> {
        self.optional_grid(name, size, field)?
            .ok_or_else(|| Error::invalid(format!("the saved `{name}` is missing")))
    }

    pub fn value<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        serde_json::from_value(self.values.remove(name).unwrap_or_default())
            .map_err(|error| Error::invalid(format!("the saved `{name}` is wrong: {error}")))
    }
}
