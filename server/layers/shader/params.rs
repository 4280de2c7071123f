//! The parameters of a shader layer.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use smart_default::SmartDefault;

use crate::render::BUILT_IN;

const EXAMPLE: &str = "void mainImage(out vec4 color, in vec2 at) {
  vec2 uv = at / iResolution.xy;
  float wave = sin(14.0 * uv.y + 2.0 * sin(5.0 * uv.x + iTime));
  vec3 below = texture(iChannel0, uv + 0.01 * wave).rgb;
  color = vec4(mix(below, vec3(0.1, 0.6, 0.7), 0.3 + 0.2 * wave), 1.0);
}
";

/// Draws your own GLSL, written as for Shadertoy.
#[derive(Clone, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Params {
    /// GLSL ES 3.00 with a `void mainImage(out vec4 color, in vec2 at)`.
    #[default(EXAMPLE.into())]
    #[schemars(extend("format" = "glsl"))]
    pub code: String,
    /// What `iChannel0` to `iChannel3` read: `"below"`, `{"picture": NAME}` or `{"field": "LAYER.FIELD"}`.
    #[default(vec![Input::Below])]
    #[schemars(length(max = 4), extend("format" = "channels"))]
    pub inputs: Vec<Input>,
    /// Uniforms by name, each a number or a list of 2 to 4; null removes one.
    #[serde(deserialize_with = "without_nulls")]
    pub constants: BTreeMap<String, Constant>,
    /// `iMouse`, in scene pixels from the bottom left.
    #[schemars(inner(range(min = -1e9, max = 1e9)))]
    pub mouse: [f64; 4],
    /// Whether the colour's alpha lets what is below show through. If not, the colour is opaque.
    pub alpha: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Below,
    Picture(#[schemars(extend("format" = "picture", "examples" = BUILT_IN))] String),
    Field(String),
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Constant {
    Number(#[schemars(range(min = -1e30, max = 1e30))] f64),
    List(#[schemars(length(min = 2, max = 4), inner(range(min = -1e30, max = 1e30)))] Vec<f64>),
}

impl Constant {
    pub fn numbers(&self) -> &[f64] {
        match self {
            Self::Number(number) => std::slice::from_ref(number),
            Self::List(numbers) => numbers,
        }
    }
}

fn without_nulls<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, Constant>, D::Error> {
    let entries = BTreeMap::<String, Option<Constant>>::deserialize(from)?;
    Ok(entries.into_iter().filter_map(|(name, value)| Some((name, value?))).collect())
}
