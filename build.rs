//! Rebuilds a release when a file is added to one of the embedded folders.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        for folder in ["shaders", "scripts", "web"] {
            println!("cargo::rerun-if-changed={folder}");
        }
    }
}
