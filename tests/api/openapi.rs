//! The server against its own OpenAPI document.

use std::process::Command;

use crate::support::{Server, json};

#[test]
#[ignore = "needs schemathesis; ./dev test runs it"]
fn no_request_gets_a_500_or_an_answer_outside_the_schema() {
    // Low limits keep the requests that happen to be valid quick.
    let limits = "--backend cpu --max-side 1000 --max-ticks 20 --max-iterations 3 --max-particles 20000 --max-scenes 500 --max-memory 1GiB";
    let server = Server::new(&limits.split(' ').collect::<Vec<_>>());
    for id in ["fuzzed", "patched"] {
        server.scene(
            json!({ "id": id, "size": [32, 32], "layers": [{ "kind": "image" }, { "kind": "ripples" }] }),
        );
    }
    let (folder, url) = (tempfile::tempdir().unwrap(), format!("http://{}/v1/openapi.json", server.address));
    let settings = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/api/schemathesis.toml");
    let run = Command::new("schemathesis")
        .args(["--config-file", settings, "run", &url])
        .env("NO_PROXY", "*")
        .current_dir(folder.path())
        .output();
    let run = run.expect("schemathesis is not on the PATH");
    assert!(
        run.status.success(),
        "{}{}",
        String::from_utf8_lossy(&run.stdout),
        String::from_utf8_lossy(&run.stderr)
    );
    assert!(!server.log().contains("panicked") && server.named("fuzzed").status()["error"].is_null());
}
