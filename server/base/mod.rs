//! What every other part uses: errors, limits, the memory budget, grids and declared parameters.

pub mod bounds;
pub mod budget;
mod cancel;
mod client;
pub mod declare;
pub mod embedded;
mod error;
pub mod files;
pub mod footprint;
mod georeference;
mod grid;
pub mod hash;
mod limits;
pub mod names;
mod region;
mod schema;
mod slopes;
pub mod spare;
pub mod text;

pub use cancel::Cancel;
pub use client::ClientId;
pub use error::{Error, Fault, Location, Result};
pub use georeference::{GeoKeys, Georeference, Units};
pub use grid::Grid;
pub use limits::{Limits, limits};
pub use region::{Region, RegionOptions};
pub use slopes::Slopes;

/// A JSON object.
pub type Object = serde_json::Map<String, serde_json::Value>;
