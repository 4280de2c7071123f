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

mod expression;

mod glsl;

mod base;

fn main() -> std::process::ExitCode {
    quieten_mesa();
    cli::main()
}

/// Mesa's device-selection layer asks Wayland for a display, which on a headless machine prints
/// two "errors" before our own output. An environment variable is the only way to turn it off.
#[expect(unsafe_code, reason = "no other thread exists yet, so nothing can be reading the environment")]
fn quieten_mesa() {
    if ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"]
        .iter()
        .all(|name| std::env::var_os(name).is_none())
    {
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}
