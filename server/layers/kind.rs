//! What a kind of layer implements.

use std::any::Any;

use serde::Serialize;
use serde_json::Value;

use super::action::Action;
use super::formulas::FormulaContext;
use super::{Env, FieldInfo, Layout, Needs, PictureNeed, Saved};
use crate::base::declare::Declared;
use crate::base::{Georeference, Grid, Object, Result};
use crate::compute::{Field, FieldRef, Landings};
use crate::expression::Beyond;
use crate::formats::field::Scenery;
use crate::render::Drawable;

/// A kind of layer.
///
/// A change happens in two stages, so that a refused one changes nothing: [`Kind::check`] finds
/// every reason to refuse, and what follows it cannot fail. Methods that take a field's name are
/// only called with one of [`Kind::fields`].
pub trait Kind: Sized + 'static {
    const NAME: &'static str;
    /// The fields that `/v1/kinds` and the manual list.
    const FIELDS: &'static [FieldInfo] = &[];
    /// Whether weather can land on it.
    const CATCHES: bool = false;
    /// Whether sprites can float on it. It then has a `height` and a `mask` that are [`Layout::Tiled`].
    const CARRIES: bool = false;
    /// Whether it calls [`Env::effects`]. It is then configured again whenever they change.
    const USES_EFFECTS: bool = false;

    /// Its doc comment describes the kind.
    type Params: Declared + Serialize + Clone;
    /// What [`Kind::check`] has made of the parameters, such as effects or programs.
    type Prepared;

    fn actions() -> Vec<Action<Self>> {
        Vec::new()
    }

    /// The fields of a layer with these parameters.
    fn fields(_params: &Self::Params) -> Vec<FieldInfo> {
        Self::FIELDS.to_vec()
    }

    /// Checks what the schema cannot, does all the preparing that can fail, and says what the layer
    /// will need. It allocates nothing large, and pictures are not found yet.
    fn check(params: &Self::Params, env: &Env) -> Result<(Needs, Self::Prepared)>;

    fn new(params: Self::Params, prepared: Self::Prepared, env: &Env) -> Self;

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

    /// What it hands on, just before a restart replaces it.
    fn bequeath(&mut self) -> Option<Box<dyn Any>> {
        None
    }

    /// Takes what the layer that it replaces has handed on.
    fn inherit(&mut self, _legacy: Box<dyn Any>) {}

    /// Takes new parameters and keeps its state. Also called when a picture that it uses is replaced.
    fn configure(&mut self, params: Self::Params, prepared: Self::Prepared, env: &Env);

    /// Follows [`Kind::new`] and [`Kind::configure`], once the layers that it has links to can be read.
    fn connect(&mut self, _env: &Env) {}

    /// For a kind whose state names its pictures, rather than its parameters: all that it shows now.
    fn pictures_in_state(&self) -> Option<Vec<PictureNeed>> {
        None
    }

    /// The pictures that an action's arguments would add to those. They are found before it starts.
    fn pictures_for_action(_args: &Value) -> Vec<PictureNeed> {
        Vec::new()
    }

    /// A short cut for a kind whose parameters can be large. If a merge patch changes only how it is
    /// drawn, it takes that whole or not at all, and gives the new values of the patch's keys.
    fn restyle(&mut self, _patch: &Object) -> Option<Result<Object>> {
        None
    }

    /// Moves on from `env.tick`, and says whether that may show in a frame or a field. The result
    /// must not depend on how ticks are batched.
    fn step(&mut self, _ticks: u32, _env: &Env) -> bool {
        false
    }

    /// Hands over what the last tick has let fall, for the layer that it has a link to land on.
    fn take_landings(&mut self) -> Landings {
        Landings::default()
    }

    /// Says whether that may show.
    fn catch(&mut self, _landings: &Landings, _env: &Env) -> bool {
        false
    }

    /// `None` if there is nothing to draw.
    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>>;

    /// Its figures, other than the sizes of its fields.
    fn status(&self, _env: &Env) -> Object {
        Object::new()
    }

    fn field(&self, _name: &str) -> Option<FieldRef<'_>> {
        None
    }

    /// For a kind that has a field whose size is cheaper to tell than the field is to make.
    fn field_size(&self, name: &str) -> [u32; 2] {
        self.field(name).map_or([0, 0], |field| field.size())
    }

    /// Where a field is drawn; `None` for a table.
    fn layout(&self, _field: &str, _env: &Env) -> Option<Layout<'_>> {
        None
    }

    /// A writable field, which is about to be changed. [`Kind::written`] or [`Kind::added`] follows.
    fn field_mut(&mut self, _name: &str) -> Option<&mut Field> {
        None
    }

    /// Hears that a field was replaced with values within its bounds, from a file that lies there.
    fn written(&mut self, _name: &str, _georeference: Option<Georeference>, _env: &Env) {}

    /// Hears that these amounts were added to a field. All its other state must stay as it is.
    fn added(&mut self, name: &str, _amounts: &Grid, env: &Env) {
        self.written(name, None, env);
    }

    /// What the formula of a `fill` sees.
    fn formula_context(&self, env: &Env) -> FormulaContext {
        FormulaContext::plain(Beyond::Free, env)
    }

    /// If writing a field takes over the size of the map: the parameters that it would leave.
    /// Otherwise the map is resampled to the field's size.
    fn params_after_write(&self, _name: &str, _size: [u32; 2]) -> Option<Self::Params> {
        None
    }

    /// If an action is about to replace its state with one of another size: the parameters that it would leave.
    fn params_after_action(&self, _action: &str) -> Option<Self::Params> {
        None
    }

    /// What covers a field that is land, for files.
    fn scenery(&self, _field: &str) -> Option<Scenery> {
        None
    }

    /// Where its grid lies, and a cell's width in height units, for files that record them.
    fn georeference(&self) -> (Option<Georeference>, Option<f64>) {
        (None, None)
    }

    /// All the state that continuing bit-identically takes. Its names are part of the snapshot format.
    fn save(&self) -> Saved {
        Saved::default()
    }

    /// Restores saved state into a new layer. It comes from a file, so nothing in it is trusted.
    fn load(&mut self, _saved: Saved, _env: &Env) -> Result<()> {
        Ok(())
    }
}
