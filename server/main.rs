//! Tarn: a headless server for simulated water, spring meshes, weather and terrain.

mod assets;
mod base;
mod compute;
mod device;
mod formats;
mod layers;
mod render;

fn main() {}
