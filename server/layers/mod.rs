//! The kinds of layer. Each folder implements [`Kind`]; everything above sees only [`Layer`].

mod action;
pub mod effect;
mod env;
mod equations;
mod field_info;
pub mod formulas;
mod image;
mod kind;
mod layer;
mod layout;
mod mesh;
mod needs;
mod origin;
mod pointing;
mod ripples;
mod saved;
mod shader;
mod sprites;
mod terrain;
mod text;
mod water;
mod weather;

use std::sync::LazyLock;

pub use action::Slice;
pub use env::Env;
pub use field_info::{Bounds, FieldInfo};
pub use kind::Kind;
pub use layer::{ActionInfo, FILL, KindInfo, Layer, Plan};
pub use layout::Layout;
pub use needs::{Link, Needs, PictureNeed, Purpose};
pub use origin::Origin;
pub use saved::Saved;
pub use shader::{SHADER_COMPILER_COMMAND, run_shader_compiler};

use crate::base::{Result, names};

/// Every kind. A new one is a new folder and a line here.
pub static KINDS: LazyLock<Vec<KindInfo>> = LazyLock::new(|| {
    vec![
        KindInfo::of::<image::Image>(),
        KindInfo::of::<water::Water>(),
        KindInfo::of::<ripples::Ripples>(),
        KindInfo::of::<sprites::Sprites>(),
        KindInfo::of::<mesh::Mesh>(),
        KindInfo::of::<weather::Weather>(),
        KindInfo::of::<terrain::Terrain>(),
        KindInfo::of::<equations::Equations>(),
        KindInfo::of::<text::Text>(),
        KindInfo::of::<shader::Shader>(),
    ]
});

pub fn kind(name: &str) -> Result<&'static KindInfo> {
    let unknown = || names::unknown("layer kind", name, KINDS.iter().map(|kind| kind.name)).in_body();
    KINDS.iter().find(|kind| kind.name == name).ok_or_else(unknown)
}
