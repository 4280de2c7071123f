//! Tarn: a headless server for simulated water, spring meshes, weather and terrain.
//!
//! `docs/architecture.md` has the map. Each module imports only from those after it here.

mod cli;

mod api;

mod host;

mod runner;

mod script;

mod scene;

mod layers;

mod assets;

mod compute;

mod render;

mod device;

mod formats;

mod base;

fn main() -> std::process::ExitCode {
    cli::main()
}
