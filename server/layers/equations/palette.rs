//! The built-in colours. Each runs from dark to light, but for `balance`, which is darkest in the middle.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::declare::Color;

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Palette {
    #[default]
    Lagoon,
    Ember,
    Coral,
    Aurora,
    Sand,
    Balance,
    Gray,
}

impl Palette {
    pub fn colors(self) -> Vec<Color> {
        let css: &[&str] = match self {
            Self::Lagoon => &["#070b2b", "#10307a", "#0f6cb4", "#2fb5c8", "#9ff0d8", "#fffbe6"],
            Self::Ember => &["#05030f", "#2c0f54", "#7a1c6d", "#c93a54", "#f4762b", "#fbc252", "#fffbd9"],
            Self::Coral => &["#041726", "#07384f", "#137a86", "#e8566a", "#ff9478", "#ffe3c2"],
            Self::Aurora => &["#04060f", "#1b1650", "#3d3fb0", "#1fa3b8", "#4fe8a0", "#f2ffd0"],
            Self::Sand => &["#12141c", "#3a3335", "#9a7548", "#e3bf7f", "#fff4d6"],
            Self::Balance => &["#c8f4ff", "#2f9bff", "#16357f", "#0c1020", "#84291f", "#ff9636", "#fff0c0"],
            Self::Gray => &["#000", "#fff"],
        };
        css.iter().copied().map(Color::new).collect()
    }
}
