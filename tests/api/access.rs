//! Tokens, other sites, and the pages that need neither.

use crate::support::{Server, Socket, fails, json};

fn guarded() -> Server {
    let mut server =
        Server::new(&["--token", "owner-secret", "--view-token", "guest-secret", "--log-level", "debug"]);
    server.headers.push(("Authorization", "Bearer owner-secret".into()));
    server.load_with(
        "id=class&running=false",
        "scene.add('ripples') scene.on('pointer', function() print('secret') scene.send('seen') end)",
    );
    server
}

#[test]
fn every_route_needs_the_owners_token_but_those_for_watching() {
    let mut server = guarded();
    let paths = server.get("/v1/openapi.json").json()["paths"].take();
    server.headers.clear();
    let mut for_guests = Vec::new();
    for (path, methods) in
        paths.as_object().unwrap().iter().filter(|(path, _)| path.starts_with("/v1") || *path == "/metrics")
    {
        for method in methods.as_object().unwrap().keys() {
            let line = format!("{} {}", method.to_uppercase(), path.replace(['{', '}'], ""));
            server.send(&line, "").refused(401, &["token"]);
            server.send(&format!("{line}?token=owner-secre"), "").refused(401, &["token"]);
            if server.send(&format!("{line}?token=guest-secret"), "").status != 403 {
                for_guests.push(line.replace("/v1/scenes/id", ""));
            }
        }
    }
    let watching = [
        "GET /layers/name/fields/field.ext",
        "POST /layers/name/fields/field/sample",
        "GET /frame.ext",
        "GET /stream.mjpeg",
        "GET /stream.mp4",
        "GET /ws",
    ];
    assert_eq!(for_guests, watching);
    for path in [
        "/",
        "/view/class",
        "/docs",
        "/docs/swagger-ui-bundle.js",
        "/healthz",
        "/readyz",
        "/v1/scenes/class/frame.png?token=guest-secret",
    ] {
        server.get(path).ok();
    }
    server.send("POST /v1/scenes/class/events/pointer?token=guest-secret", "").ok();
    assert!(!server.log().contains("-secret"));
}

#[test]
fn a_guests_socket_can_point_but_not_change_or_read_the_script() {
    let server = guarded();
    let scene = server.named("class");
    assert!(
        Socket::connect(&server.address, "/v1/scenes/class/ws").is_err_and(|refusal| refusal.contains("401"))
    );
    let mut guest = scene.socket("format=none&token=guest-secret");
    assert_eq!(guest.text("scene")["scene"]["script"], json!(null));
    for message in [
        json!({ "type": "set", "params": { "running": true } }),
        json!({ "type": "action", "layer": "ripples", "action": "calm" }),
        json!({ "type": "event", "name": "key" }),
    ] {
        guest.send(message);
        assert!(guest.text("error")["detail"].as_str().unwrap().contains("view token"));
    }
    guest.send(json!({ "type": "event", "name": "pointer" }));
    assert_eq!(guest.read().0["name"], "seen");
    assert_eq!(scene.document()["running"], false);
}

#[test]
fn other_sites_and_names_are_refused_unless_allowed() {
    let mut server =
        Server::new(&["--allow-origin", "https://school.example", "--allow-host", "lobby.example"]);
    let own = format!("http://{}", server.address);
    for (header, value, flag) in [
        ("Origin", own.as_str(), None),
        ("Origin", "https://school.example", None),
        ("Origin", "https://school.example.other.example", Some("--allow-origin")),
        ("Origin", "http://127.0.0.1:1", Some("--allow-origin")),
        ("Origin", "null", Some("--allow-origin")),
        ("Host", "lobby.example:80", None),
        ("Host", "[::1]:7878", None),
        ("Host", "localhost.other.example", Some("--allow-host")),
    ] {
        server.headers = vec![(header, value.into())];
        let answer = server.get("/v1/scenes");
        match flag {
            Some(flag) => answer.refused(403, &[flag]),
            None => assert_eq!(answer.status, 200, "{value}"),
        }
    }
    server.headers =
        vec![("Origin", "https://school.example".into()), ("Access-Control-Request-Method", "PATCH".into())];
    let preflight = server.send("OPTIONS /v1/scenes/demo", "").ok();
    assert_eq!(
        ["origin", "methods"].map(|name| preflight.header(&format!("access-control-allow-{name}"))),
        ["https://school.example", "PATCH"]
    );
}

#[test]
fn flags_that_would_leave_it_open_are_refused() {
    fails(&[&"--in-memory", &"--listen", &"0.0.0.0:0"], &["--token", "--no-auth"]);
    fails(&[&"--in-memory", &"--view-token", &"guest"], &["needs --token"]);
    fails(&[&"--in-memory", &"--token", &""], &["empty"]);
    fails(&[&"--in-memory", &"--lisen", &"x"], &["--lisen", "--listen"]);
}

#[test]
fn no_path_leads_out_of_the_pages() {
    let server = Server::on("cpu");
    for path in [
        "/web/..%2FCargo.toml",
        "/web/%2Fetc%2Fhostname",
        "/v1/presets/..%2Fscenes%2Fpond/picture.jpg",
        "/v1/assets/..%2Flock",
    ] {
        assert_eq!(server.get(path).status, 404, "{path}");
    }
    assert_eq!(server.get("/view/%3Cscript%3E").ok().body, server.get("/view/demo").body);
}
