//! Starts servers and commands, and talks to them.

mod data;
mod scene;
mod server;
mod socket;

use std::ffi::OsStr;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

pub use data::{Field, Picture, png};
pub use scene::Scene;
pub use serde_json::{Value, json};
pub use server::{Answer, Server};
pub use socket::Socket;

/// How long anything may take before a test gives up on it.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Makes a test of `fn name(server: &Server)` for each backend: native, and wgpu on Vulkan or
/// whatever else is the default. `tests/run` repeats the latter on GL.
macro_rules! on_both_backends {
    ($($(#[$meta:meta])* fn $name:ident($server:ident: &Server) $body:block)*) => {$(
        $(#[$meta])*
        fn $name($server: &Server) $body

        mod $name {
            #[test]
            fn cpu() {
                super::$name(&$crate::support::Server::on("cpu"));
            }

            #[test]
            fn gpu() {
                let server = $crate::support::Server::on("gpu");
                // On a software adapter, the running demo would take most of the device.
                server.named("demo").send("DELETE", "").ok();
                super::$name(&server);
            }
        }
    )*};
}

/// The `tarn` command, with none of the caller's `TARN_*` settings.
pub fn tarn() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tarn"));
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("TARN_")) {
        command.env_remove(name);
    }
    command
}

/// Runs a command that must succeed, and gives its standard output.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let Output { status, stdout, stderr } =
        command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8_lossy(&stdout).into_owned()
}

/// Runs `tarn`, which must fail with one line that holds all the `words`.
#[track_caller]
pub fn fails(args: &[&dyn AsRef<OsStr>], words: &[&str]) {
    let output = tarn().args(args).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && message.lines().count() == 1, "{:?}: {message}", output.status);
    assert!(words.iter().all(|word| message.contains(word)), "{message} lacks one of {words:?}");
}

/// Waits for something that the server announces to nobody, such as a file appearing.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE, "waited in vain until {what}");
        std::thread::park_timeout(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: impl Into<f64>, tolerance: f64) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
