//! OSC and TUIO over UDP.

use std::net::UdpSocket;
use std::process::Command;

use rosc::{OscArray, OscBundle, OscMessage, OscPacket, OscType};

use crate::support::{Scene, Server, eventually, fails, json, succeeds};

const LOGGER: &str = r#"
    scene.set { size = { 400, 200 }, tuio = true }
    scene.on("say", function(list) print(table.unpack(list)) end)
    scene.on("deep/list", function(list) print(list[1][2], list[2][1]) end)
    scene.on("pointer", function(p) print(`{p.phase} {p.x},{p.y}` .. if p.from then ` from {p.from.x}` else "") end)
"#;

fn listening(more: &[&str]) -> (Server, UdpSocket) {
    let server = Server::new(&[&["--osc", "127.0.0.1:0"], more].concat());
    let sensor = sensor_of(&server);
    (server, sensor)
}

fn sensor_of(server: &Server) -> UdpSocket {
    let sensor = UdpSocket::bind("127.0.0.1:0").unwrap();
    sensor.connect(server.get("/v1/info").json()["osc"].as_str().unwrap()).unwrap();
    sensor
}

fn message(address: &str, args: Vec<OscType>) -> OscPacket {
    OscPacket::Message(OscMessage { addr: address.into(), args })
}

fn bundle(content: Vec<OscPacket>) -> OscPacket {
    OscPacket::Bundle(OscBundle { timetag: (0, 1).into(), content })
}

fn send(sensor: &UdpSocket, packet: &OscPacket) {
    sensor.send(&rosc::encoder::encode(packet).unwrap()).unwrap();
}

fn frame(number: i32, alive: &[i32], places: &[(i32, f32)]) -> OscPacket {
    let cursor =
        |command: &str, rest: Vec<OscType>| message("/tuio/2Dcur", [vec![command.into()], rest].concat());
    let sets = places.iter().map(|&(id, x)| cursor("set", vec![id.into(), x.into(), 0.5f32.into()]));
    let alive = cursor("alive", alive.iter().map(|&id| id.into()).collect());
    bundle([alive].into_iter().chain(sets).chain([cursor("fseq", vec![number.into()])]).collect())
}

#[track_caller]
fn logs(scene: &Scene, expected: &[&str]) {
    eventually("the log has enough lines", || scene.log().len() >= expected.len());
    assert_eq!(scene.log(), expected);
}

#[test]
fn messages_are_events_and_bad_packets_are_counted() {
    let (server, sensor) = listening(&[]);
    let scene = server.load_with("id=floor", LOGGER);
    let whole = rosc::encoder::encode(&bundle(vec![message("/floor/say", vec![1.into()])])).unwrap();
    let nested = [&b"/floor/say\0\0,"[..], &[b'['; 30_000], &[b']'; 30_000], b"\0\0\0"].concat();
    for bad in [&b""[..], b"hello", &whole[..whole.len() - 2], &nested] {
        sensor.send(bad).unwrap();
    }
    for (address, number) in
        [("/floor/say", f32::NAN), ("/attic/say", 1.0), ("/floor", 1.0), ("/tuio/2Dcur", 1.0)]
    {
        send(&sensor, &message(address, vec![number.into()]));
    }
    let list = OscType::Array(OscArray { content: vec![1.into(), 2.into()] });
    let inner = bundle(vec![message("/floor/deep/list", vec![list, OscType::Blob(vec![9])])]);
    let say = message("/floor/say", vec![0.1f32.into(), "west".into(), false.into(), 7i64.into()]);
    send(
        &sensor,
        &bundle(vec![
            say,
            inner,
            message("/tuio/2Dobj", vec!["alive".into()]),
            message("/floor/say", vec![]),
        ]),
    );
    logs(&scene, &["0.1\twest\tfalse\t7", "2\t9", ""]);
    assert_eq!(server.figure("tarn_osc_bad_packets_total"), 8.0);
}

#[test]
fn cursors_are_pointers_until_they_are_gone_or_their_tracker_is_silent() {
    let (server, tracker) = listening(&[]);
    let (scene, deaf) = (server.load(LOGGER), server.load(LOGGER.replace("true", "false")));
    send(&tracker, &frame(5, &[7], &[(7, 0.1)]));
    send(&sensor_of(&server), &frame(1, &[7], &[(7, 0.9)]));
    send(&tracker, &frame(7, &[7, 8], &[(7, 0.2), (8, 0.5)]));
    send(&tracker, &frame(6, &[], &[]));
    send(&tracker, &frame(-1, &[7, 8], &[(7, 0.2), (8, 0.5)]));
    send(&tracker, &frame(8, &[], &[]));
    let heard = ["down 40,100", "down 360,100", "move 80,100 from 40", "down 200,100", "up 80,100 from 80"];
    logs(&scene, &[&heard[..], &["up 200,100 from 200", "up 360,100 from 360"]].concat());
    assert!(deaf.log().is_empty());
}

#[test]
fn a_flood_is_dropped_and_others_are_heard() {
    let (server, flooder) = listening(&["--max-osc-rate", "20"]);
    let scene = server.load_with("id=floor", LOGGER);
    (0..100).for_each(|_| send(&flooder, &message("/floor/noise", vec![])));
    send(&sensor_of(&server), &message("/floor/say", vec!["heard".into()]));
    logs(&scene, &["heard"]);
    let [dropped, passed] =
        ["tarn_osc_dropped_total", "tarn_osc_messages_total"].map(|name| server.figure(name));
    assert!(dropped > 0.0 && passed >= 21.0 && dropped + passed == 101.0, "{dropped} and {passed}");
}

#[test]
fn it_is_off_unless_asked_for_and_hears_only_those_named() {
    assert!(Server::on("cpu").get("/v1/info").json()["osc"].is_null());
    fails(&[&"serve", &"--in-memory", &"--osc", &"0.0.0.0:0"], &["--osc-from"]);
    let (server, stranger) = listening(&["--osc-from", "192.0.2.0/24,192.0.2.7"]);
    let scene = server.load_with("id=floor", LOGGER);
    send(&stranger, &message("/floor/say", vec![]));
    eventually("it is dropped", || server.figure("tarn_osc_dropped_total") == 1.0);
    assert!(scene.log().is_empty());
}

#[test]
#[ignore = "needs python-osc; ./dev test runs it"]
fn the_floor_of_the_manual_answers_an_outside_client() {
    let (server, _) = listening(&["--osc-from", "127.0.0.0/8"]);
    let scene = server.load_with("id=floor&running=false", super::floor_script());
    let address = server.get("/v1/info").json()["osc"].take();
    succeeds(
        Command::new("python3")
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/clients/visitor.py"))
            .args(address.as_str()),
    );
    let points = json!({ "points": [[240, 2], [100, 405], [505, 405], [880, 405]] });
    eventually("the door and the whole way are dented", || {
        let sampled = scene.send_json("POST /layers/pond/fields/height/sample", points.clone()).json();
        sampled["values"].as_array().unwrap().iter().all(|height| height.as_f64() < Some(-0.1))
    });
}
