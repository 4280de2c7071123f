//! What HTTP and WebSocket ask of any server.

use std::io::{Read, Write};
use std::net::TcpStream;

use tungstenite::Message;

use crate::support::{PATIENCE, Server, json, png};

fn exchange(server: &Server, request: &str) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(&server.address).unwrap(), String::new());
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer.to_lowercase()
}

#[test]
fn conditions_and_ranges_are_honoured() {
    let mut server = Server::on("cpu");
    server.load_with("id=a", "print(1)");
    let dot = |grey| png(1, 1, move |_, _| [grey; 4]);
    server.put_asset("dot.png", dot(1));
    let mut send = |name: &'static str, value: &str, line: &str, body: &[u8]| {
        server.headers = vec![(name, value.into())];
        server.send(line, body)
    };
    for path in [
        "/",
        "/view/a",
        "/web/main.js",
        "/docs/swagger-ui.css",
        "/v1/presets/rings/picture.jpg",
        "/v1/assets/dot.png",
        "/v1/scenes/a/script",
    ] {
        let get = format!("GET {path}");
        let tag = send("if-none-match", "\"other\"", &get, b"").ok().header("etag").to_owned();
        assert_eq!(send("if-none-match", &format!("\"other\", W/{tag}"), &get, b"").status, 304, "{path}");
    }
    for (path, body) in [("/v1/assets/dot.png", dot(2)), ("/v1/scenes/a/script", b"print(2)".to_vec())] {
        let (put, tag) = (
            format!("PUT {path}"),
            send("accept", "*/*", &format!("GET {path}"), b"").header("etag").to_owned(),
        );
        send("content-range", "bytes 4-7/8", &put, &body).refused(400, &["Content-Range"]);
        send("if-none-match", "*", &put, &body).refused(412, &["already"]);
        assert_ne!(send("if-match", &tag, &put, &body).ok().header("etag"), tag);
        send("if-match", &tag, &put, &body).refused(412, &["changed"]);
    }
    send("if-match", "*", "PUT /v1/assets/new.png", &dot(3)).refused(412, &["not there"]);
    assert_eq!(send("if-none-match", "*", "PUT /v1/assets/new.png", &dot(3)).status, 201);
    send("if-match", "\"old\"", "DELETE /v1/assets/new.png", b"").refused(412, &["changed"]);
    send("if-match", "\"old\"", "DELETE /v1/scenes/a", b"").refused(412, &["changed"]);
    send("if-match", "*", "DELETE /v1/scenes/a", b"").ok();
}

#[test]
fn a_refusal_says_what_becomes_of_the_connection_and_when_to_come_back() {
    let server = Server::new(&["--max-upload", "1kB", "--max-request-seconds", "1"]);
    let unread = exchange(&server, "PUT /v1/scenes HTTP/1.1\r\nContent-Length: 900000\r\n\r\nsome");
    assert!(unread.starts_with("http/1.1 405") && unread.contains("connection: close"), "{unread}");
    let withheld = exchange(
        &server,
        "PUT /v1/assets/a HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 9000\r\n\r\n",
    );
    assert!(withheld.starts_with("http/1.1 413") && !withheld.contains("continue"), "{withheld}");
    assert!(server.get("/view/demo/?fit=contain").ok().header("content-type").starts_with("text/html"));
    server.send("PUT /v1/drain", "").ok();
    assert_eq!(server.send("POST /v1/scenes", "").header("retry-after"), "2");

    let paths = server.get("/v1/openapi.json").json()["paths"].take();
    assert_eq!(paths["/v1/assets/{asset}"]["put"]["requestBody"]["required"], true);
    assert!(
        paths["/v1/scenes/{id}/frame.{ext}"]["get"]["responses"]["200"]["headers"]["Tarn-Tick"].is_object()
    );
}

#[test]
fn a_socket_closes_with_the_code_for_what_was_wrong() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({}));
    let too_long = [&[0x81, 0xff][..], &(1_u64 << 30).to_be_bytes(), &[0; 4]].concat();
    for (frame, code) in [
        (&[0x81, 0x01, b'x'][..], 1002),
        (&[0x81, 0x81, 0, 0, 0, 0, 0xff], 1007),
        (&too_long, 1009),
        (&[0x88, 0x82, 0, 0, 0, 0, 0x0f, 0xa0], 4000),
    ] {
        let mut socket = scene.socket("format=none").0;
        socket.get_mut().write_all(frame).unwrap();
        let closed = std::iter::repeat_with(|| socket.read().unwrap()).find_map(|message| match message {
            Message::Close(frame) => frame,
            _ => None,
        });
        assert_eq!(u16::from(closed.unwrap().code), code);
    }
}

#[test]
fn tokens_and_origins_are_taken_as_tools_write_them() {
    let mut server = Server::new(&[
        "--token",
        "abc\n",
        "--view-token",
        "q3+Zk/9w==",
        "--allow-origin",
        "https://b.example:443",
    ]);
    server.get("/v1/scenes/demo/frame.jpg?width=8&token=q3+Zk/9w==").ok();
    server.get("/v1/scenes/demo/frame.jpg?width=8&token=q3%2BZk/9w==").ok();
    server.headers = vec![("authorization", "Bearer abc".into()), ("origin", "https://b.example".into())];
    assert_eq!(server.get("/v1/info").ok().header("access-control-allow-origin"), "https://b.example");
}
