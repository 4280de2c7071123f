//! The `image` layer: a picture or a colour.

mod draw;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use super::{Env, Kind, Needs};
use crate::base::declare::Color;
use crate::base::{Error, Result};
use crate::render::{BUILT_IN, Drawable};

/// A picture, or a plain colour.
#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Params {
    /// An asset, or one of the built-in pictures.
    #[schemars(extend("format" = "picture", "examples" = BUILT_IN))]
    source: Option<String>,
    /// Fills the rectangle behind the picture.
    #[default(Color::new("transparent"))]
    color: Color,
    /// Multiplies the picture.
    #[default(Color::new("white"))]
    tint: Color,
    /// Where it lies, as `[x, y, width, height]` in scene pixels; by default the whole scene.
    #[schemars(inner(range(min = -1e6, max = 1e6)))]
    rect: Option<[f64; 4]>,
    /// How the picture is fitted to the rectangle. Built-in pictures are made to fit it.
    fit: Fit,
    /// How much of the picture and its `color` shows.
    #[default = 1.0]
    #[schemars(range(min = 0, max = 1))]
    opacity: f64,
    /// Degrees clockwise, about the middle of the rectangle.
    #[schemars(range(min = -1e9, max = 1e9), extend("x-slider" = [-180, 180]))]
    angle: f64,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Fit {
    #[default]
    Cover,
    Contain,
    Stretch,
    Tile,
}

pub struct Image {
    params: Params,
}

impl Kind for Image {
    const NAME: &'static str = "image";
    type Params = Params;
    type Prepared = ();

    fn check(params: &Params, _: &Env) -> Result<(Needs, ())> {
        if let Some(rect) = params.rect.filter(|rect| rect[2] < 0.0 || rect[3] < 0.0) {
            return Err(Error::invalid(format!(
                "`rect` cannot be {rect:?}; its width and height must be at least 0"
            )));
        }
        Ok((Needs::default().picture("source", &params.source, &BUILT_IN), ()))
    }

    fn new(params: Params, (): (), _: &Env) -> Self {
        Self { params }
    }

    fn params(&self) -> &Params {
        &self.params
    }

    fn configure(&mut self, params: Params, (): (), _: &Env) {
        self.params = params;
    }

    fn drawable(&self, env: &Env) -> Option<Box<dyn Drawable>> {
        Some(Box::new(draw::ImageDrawable::new(&self.params, env)?))
    }
}
