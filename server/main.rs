//! Tarn: a headless server for simulated water, spring meshes, weather and terrain.

mod base;
mod formats;

fn main() {}
