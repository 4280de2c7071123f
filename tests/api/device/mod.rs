//! The engine on the graphics device: what it asks of it, and what happens when it fails.

mod counts;
#[cfg(target_os = "linux")]
mod faults;
mod stillness;
mod twins;

use crate::support::Server;

/// A server with no scenes, so that all that it counts is the test's doing.
fn quiet(backend: &str) -> Server {
    let server = Server::on(backend);
    server.named("demo").send("DELETE", "").ok();
    server
}
