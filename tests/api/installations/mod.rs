//! What installations use: modules, the time of day, pointers that remember, and sensors.

mod clock;
mod modules;
mod pointers;
mod sensors;

/// The floor of the manual.
fn floor_script() -> String {
    let page =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/installations.md")).unwrap();
    crate::manual::blocks(&page, "lua")[0].into()
}
