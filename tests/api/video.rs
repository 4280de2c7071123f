//! H.264 on sockets and as MP4, decoded by ffmpeg.

use std::collections::BTreeSet;
use std::process::Command;

use sysinfo::{Pid, ProcessesToUpdate, Signal, System};

use crate::support::{Picture, Server, Socket, assert_near, eventually, json, succeeds, tarn};

const SIZE: [u32; 2] = [162, 92];
/// Its sides are odd. A white square slides over a colour that shows a wrong matrix.
const SLIDER: &str = "scene.set { size = { 161, 91 } }
    scene.add('image', { name = 'ground', color = '#c83c28' })
    local square = scene.add('image', { color = 'white', rect = { 0, 0, 20, 20 } })
    scene.on_tick(function() square.rect = { scene.tick % 140, 0, 20, 20 } end)";

/// ffmpeg must have nothing to complain of.
fn decode(input: &[&str]) -> Vec<Picture> {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error"]).args(input).args(["-f", "rawvideo", "-pix_fmt", "rgba", "-"]);
    let output = ffmpeg.output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let frames = output.stdout.chunks((SIZE[0] * SIZE[1] * 4) as usize);
    frames.map(|bytes| Picture::from_raw(SIZE[0], SIZE[1], bytes.into()).unwrap()).collect()
}

fn decode_units(units: &[Vec<u8>]) -> Vec<Picture> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, units.concat()).unwrap();
    let frames = decode(&["-f", "h264", "-i", file.path().to_str().unwrap()]);
    assert_eq!(frames.len(), units.len());
    frames
}

fn take(socket: &mut Socket, count: usize) -> Vec<Vec<u8>> {
    (0..count).map(|_| socket.binary().1).collect()
}

fn assert_ground(frame: &Picture, color: [u8; 3]) {
    frame[(80, 70)].0.into_iter().zip(color).for_each(|(got, wanted)| assert_near(got, wanted, 4.0));
}

fn processes() -> System {
    let mut system = System::new();
    system.refresh_processes(ProcessesToUpdate::All, true);
    system
}

fn encoders(server: &Server) -> BTreeSet<Pid> {
    let (system, parent) = (processes(), Some(Pid::from_u32(server.process.id())));
    let children = system.processes_by_exact_name("ffmpeg".as_ref()).filter(|child| child.parent() == parent);
    children.map(sysinfo::Process::pid).collect()
}

#[test]
#[ignore = "needs ffmpeg; ./dev test runs it"]
fn mp4_plays_in_true_colours_whether_or_not_anything_moves() {
    let server = Server::on("cpu");
    assert!(server.get("/v1/info").json()["video"].is_string());
    for is_running in [true, false] {
        let scene = server.load_with(&format!("running={is_running}"), SLIDER);
        let url = format!("http://{}/v1/scenes/{}/stream.mp4", server.address, scene.id);
        let frames = decode(&["-i", &url, "-frames:v", "50"]);
        assert_eq!(frames.len(), 50);
        assert_ground(&frames[49], [200, 60, 40]);
        let edges = frames.iter().map(|frame| (0..SIZE[0]).rfind(|&x| frame[(x, 10)][2] > 150));
        assert_eq!(edges.collect::<BTreeSet<_>>().len() > 3, is_running);
    }
}

#[test]
#[ignore = "needs ffmpeg; ./dev test runs it"]
fn a_change_to_a_paused_scene_is_sent_at_once() {
    let server = Server::on("cpu");
    let scene = server.load(SLIDER);
    let mut socket = scene.socket("format=h264");
    let (header, first) = socket.binary();
    assert_eq!(
        (&header["key"], &header["width"], &header["height"]),
        (&json!(true), &json!(162), &json!(92))
    );
    assert!(header["codec"].as_str().unwrap().starts_with("avc1."));
    scene.set("ground", json!({ "color": "#2050d0" })).step(1);
    let mut units = vec![first];
    eventually("the step is sent", || {
        let (header, unit) = socket.binary();
        units.push(unit);
        header["tick"] == 1
    });
    units.extend(take(&mut socket, 10));
    assert_ground(decode_units(&units).last().unwrap(), [0x20, 0x50, 0xd0]);
}

#[test]
#[ignore = "needs ffmpeg; ./dev test runs it"]
fn late_and_slow_viewers_share_one_encoder_and_get_what_decodes() {
    let server = Server::on("cpu");
    let scene = server.load_with("running=true", SLIDER);
    let mut steady = scene.socket("format=h264");
    let mut steady_units = take(&mut steady, 10);
    let mut slow = scene.socket("format=h264&window=1");
    let (joined, first) = slow.binary();
    assert_eq!((&joined["key"], encoders(&server).len()), (&json!(true), 1));

    steady_units.extend(take(&mut steady, 90));
    let mut slow_units = vec![first];
    for round in 0..5 {
        slow.send(json!({ "type": "ack" }));
        let (header, unit) = slow.binary();
        let skipped = header["time"].as_f64().unwrap() - joined["time"].as_f64().unwrap();
        assert!(round > 0 || (header["key"] == true && skipped > 0.5), "{header}");
        slow_units.push(unit);
    }
    for units in [steady_units, slow_units] {
        assert_ground(decode_units(&units).last().unwrap(), [200, 60, 40]);
    }
}

#[test]
#[ignore = "needs ffmpeg; ./dev test runs it"]
fn an_encoder_is_counted_replaced_if_it_dies_and_ends_with_its_stream_or_the_server() {
    let mut server = Server::on("cpu");
    let scene = server.load_with("running=true", SLIDER);
    let mut socket = scene.socket("format=h264");
    let mut units = take(&mut socket, 5);
    let (first, used) = (encoders(&server), server.figure("tarn_memory_used_bytes"));
    assert_eq!(processes().process(*first.first().unwrap()).unwrap().kill_with(Signal::Kill), Some(true));
    eventually("another encoder runs", || {
        units.push(socket.binary().1);
        encoders(&server).difference(&first).count() == 1
    });
    units.extend(take(&mut socket, 30));
    assert_ground(decode_units(&units).last().unwrap(), [200, 60, 40]);
    drop(socket);
    eventually("it ends with its stream", || encoders(&server).is_empty());
    eventually("its memory is given back", || server.figure("tarn_memory_used_bytes") < used - 10e6);

    let mut socket = scene.socket("format=h264");
    socket.binary();
    let last = *encoders(&server).first().unwrap();
    server.stop("KILL");
    let has_ended = |process: &sysinfo::Process| process.status() == sysinfo::ProcessStatus::Zombie;
    eventually("it ends with the server", || processes().process(last).is_none_or(has_ended));
}

#[test]
fn without_an_encoder_only_video_is_refused() {
    let without_ffmpeg = Server::start(tarn().arg("--in-memory").env("PATH", ""));
    for (server, word) in
        [(without_ffmpeg, "ffmpeg"), (Server::new(&["--video-encoder", "h264_absent"]), "h264_absent")]
    {
        let scene = server.load(SLIDER);
        assert!(server.get("/v1/info").json()["video"].is_null());
        scene.get("/stream.mp4").refused(503, &[word]);
        assert_eq!(scene.socket("").binary().0["format"], "jpeg");
    }
}

#[test]
fn an_option_that_would_do_nothing_is_refused_or_if_it_was_once_taken_warned_of() {
    let server = Server::on("cpu");
    let scene = server.load(SLIDER);
    for query in ["bitrate=500", "format=png&container=mp4", "format=none&crop=0,0,5,5"] {
        let refusal = Socket::connect(&server.address, &format!("/v1/scenes/{}/ws?{query}", scene.id));
        assert!(refusal.err().unwrap().contains("422"), "{query}");
    }
    let warning = scene.socket("format=png&quality=50").text("log");
    assert!(warning["text"].as_str().unwrap().contains("`quality` does nothing"));
}

#[test]
#[ignore = "needs ffmpeg; ./dev test runs it"]
fn video_files_keep_their_colours_and_their_rate_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let awkward = folder.path().join("my%20docs");
    std::fs::create_dir(&awkward).unwrap();
    std::fs::write(awkward.join("a.lua"), SLIDER.replace("161, 91", "162, 92")).unwrap();
    for extension in ["mp4", "mov", "avi", "ogv", "webm", "mkv"] {
        let file = awkward.join("a").with_extension(extension);
        let mut render = tarn();
        render.arg("render").arg(awkward.join("a.lua")).arg("-o").arg(&file);
        succeeds(render.args(["--duration", "0.2", "--fps", "29.97"]));
        let file = format!("file:{}", file.display());
        assert_ground(&decode(&["-i", &file])[0], [200, 60, 40]);
        let rate = ["-v", "error", "-show_entries", "stream=r_frame_rate", "-of", "csv=p=0", &file];
        assert!(succeeds(Command::new("ffprobe").args(rate)).contains("30000/1001"), "{extension}");
    }
}
