//! Where letters go, and how they are drawn.

use image::imageops;

use super::{difference, edges, ink, writing};
use crate::support::{Picture, Scene, Server, Value, assert_near, json};

/// The share of the inked pixels that are neither faint nor solid.
fn softness(frame: &Picture) -> f64 {
    let count = |most: u8| frame.pixels().filter(|pixel| (21..=most).contains(&pixel[3])).count() as f64;
    count(234) / count(255)
}

fn status(scene: &Scene) -> Value {
    scene.layer("text")["status"].take()
}

on_both_backends! {
    fn text_is_centred_scales_sharply_and_survives_a_snapshot(server: &Server) {
        let scene = writing(server, json!({ "text": "HOH 808" }));
        let (small, large) = (scene.frame(""), scene.frame("width=1600"));
        let [left, top, right, bottom] = edges(&small);
        assert_near(left + right, 400, 4.0);
        assert_near(top + bottom, 200, 2.0);
        assert_near(ink(&large) / 16.0, ink(&small), 0.01 * ink(&small));
        assert!(softness(&large) < 0.35 * softness(&small));
        assert_eq!(small[(left + 1, 100)].0, [255; 4]);
        assert!(server.load_with("id=copy", scene.snapshot()).frame("") == small);
    }
}

#[test]
fn a_crop_is_sharp_however_close() {
    let server = Server::on("cpu");
    let scene = writing(&server, json!({ "text": "/", "size": 100 }));
    let part = imageops::crop_imm(&scene.frame("width=800"), 360, 160, 80, 80).to_image();
    assert!(difference(&part, &scene.frame("crop=180,80,40,40&width=80")) <= 1);
    // The stroke's two edges are each under two pixels wide.
    let close = scene.frame("crop=192,100,16,2&width=1600");
    let row: Vec<_> = (0..1600).map(|x| close[(x, 100)][3]).collect();
    assert!(row.iter().filter(|&&alpha| alpha > 0 && alpha < 255).count() <= 4);
    assert_near(row.iter().filter(|&&alpha| alpha == 255).count() as f64, 830, 30.0);
    assert!(scene.frame("crop=192,100,16,2&width=1600") == close);
}

#[test]
fn lines_are_aligned_and_wrap() {
    let server = Server::on("cpu");
    let scene = writing(&server, json!({ "size": 20, "x": 200, "y": 60 }));
    for (text, align, edge) in
        [("█\n███", "left", 0), ("█\r\n███", "right", 2), ("םםם\u{2029}H", "left", 0), ("םםם\nם", "right", 2)]
    {
        let frame = scene.set("text", json!({ "text": text, "align": align })).frame("");
        for top in [40, 64] {
            let line = imageops::crop_imm(&frame, 0, top, 400, 16).to_image();
            assert_near(edges(&line)[edge], 200, 2.0);
        }
        assert_eq!((&status(&scene)["lines"], &status(&scene)["extent"][1]), (&json!(2), &json!(48)));
    }
    for align in ["left", "center", "right"] {
        for [first, second] in [["one two", "three"], ["שלום לך", "עולם"]] {
            let broken = json!({ "text": format!("{first}\n{second}"), "width": null, "align": align });
            let broken = scene.set("text", broken).frame("");
            let wrapped =
                scene.set("text", json!({ "text": format!("{first} {second}"), "width": 90 })).frame("");
            assert!(difference(&broken, &wrapped) <= 1, "{first}, {align}");
        }
    }
    scene.set("text", json!({ "text": "m".repeat(12) }));
    assert!(status(&scene)["lines"] == 3 && status(&scene)["extent"][0].as_f64().unwrap() <= 90.0);
}

#[test]
fn scripts_run_their_own_way_and_join_and_marks_sit_on_their_letters() {
    let server = Server::on("cpu");
    let scene = writing(&server, json!({}));
    let frame = |text: &str| scene.set("text", json!({ "text": text })).frame("");
    // U+202D forces what follows from left to right.
    assert!(difference(&frame("a אבג b"), &frame("\u{202d}a גבא b")) <= 1);
    assert!(difference(&frame("a אבג b"), &frame("a גבא b")) > 200);
    // The letter beh three times, and its initial, medial and final forms.
    assert!(difference(&frame("ببب"), &frame("\u{fe91}\u{fe92}\u{fe90}")) <= 1);
    assert!(frame("e\u{301}") == frame("é"));
    let (plain, marked) = (edges(&frame("x")), edges(&frame("x\u{301}")));
    assert!(marked[1] + 6 < plain[1] && marked[0] == plain[0] && marked[2] <= plain[2] + 1);
    // The light weight has no Arabic of its own.
    let regular = frame("ببب");
    assert!(scene.set("text", json!({ "weight": "light" })).frame("") == regular);
}

#[test]
fn nothing_is_markup_and_what_no_font_has_is_named() {
    let server = Server::on("cpu");
    let scene = writing(&server, json!({ "text": "<b>" }));
    assert!(ink(&scene.frame("")) > 300.0 && status(&scene)["missing"] == "");
    let plain = scene.set("text", json!({ "text": "ab" })).frame("");
    assert!(scene.set("text", json!({ "text": "a\0\u{1b}b" })).frame("") == plain);
    scene.set("text", json!({ "text": "a玄\u{301}b関玄" }));
    assert!(ink(&scene.frame("")) > ink(&plain) && status(&scene)["missing"] == "玄関");
    assert_eq!(ink(&scene.set("text", json!({ "text": null })).frame("")), 0.0);
}

#[test]
fn text_turns_clockwise_fades_and_has_weights() {
    let server = Server::on("cpu");
    let scene = writing(&server, json!({ "text": "Flag", "align": "left", "x": 100, "y": 100, "size": 40 }));
    let square = |frame: Picture| imageops::crop_imm(&frame, 0, 0, 200, 200).to_image();
    let upright = scene.frame("");
    let turned = square(scene.set("text", json!({ "angle": 90 })).frame(""));
    assert!(difference(&imageops::rotate90(&square(upright.clone())), &turned) <= 2);
    let slanted = scene.set("text", json!({ "angle": -30 })).frame("width=1600");
    assert!(softness(&slanted) < 0.2);
    assert_near(ink(&slanted) / 16.0, ink(&upright), 0.01 * ink(&upright));
    let faded = scene.set("text", json!({ "angle": 0, "opacity": 0.5, "color": "#ff000080" })).frame("");
    assert_near(ink(&faded), ink(&upright) / 4.0, 0.01 * ink(&upright));
    let weights = ["light", "regular", "bold"]
        .map(|weight| ink(&scene.set("text", json!({ "weight": weight })).frame("")));
    assert!(1.4 * weights[0] < weights[1] && 1.4 * weights[1] < weights[2], "{weights:?}");
}

#[test]
fn a_shadow_is_the_letters_blurred_also_from_beyond_the_border() {
    let server = Server::on("cpu");
    let scene = writing(&server, json!({ "text": "█", "size": 60 }));
    let area = ink(&scene.frame(""));
    scene.set("text", json!({ "color": "transparent", "shadow_color": "red" }));
    for radius in [0.5, 4.0, 30.0] {
        let frame = scene.set("text", json!({ "shadow": radius })).frame("");
        assert_near(ink(&frame), area, 0.02 * area);
    }
    // One standard deviation past an edge, a Gaussian leaves 16%.
    let frame = scene.set("text", json!({ "shadow": 20, "size": 400, "align": "right", "x": 0 })).frame("");
    let edge = edges(&scene.set("text", json!({ "x": 300 })).frame(""))[2];
    assert_near(frame[(edge + 10 - 300, 100)][3], 0.15 * 255.0, 6.0);
    assert_eq!(frame[(edge + 10 - 300, 100)].0[..3], [255, 0, 0]);
    assert_eq!(scene.set("text", json!({ "color": "white" })).frame("")[(200, 100)].0, [255; 4]);
}

#[test]
fn a_stream_follows_the_text_and_keeps_its_mask_meanwhile() {
    let server = Server::on("cpu");
    server.named("demo").send("DELETE", "").ok();
    let layers = json!([{ "kind": "water" }, { "kind": "text", "text": "12:30", "shadow": 6 }]);
    let scene = server.scene(json!({ "size": [200, 100], "layers": layers }));
    let mut socket = scene.socket("format=rgba&fps=1000");
    let first = socket.binary().1;
    for _ in 0..3 {
        scene.step(1);
        assert!(socket.binary().1 == first);
    }
    scene.set("text", json!({ "text": "12:31" }));
    let changed = socket.binary().1;
    assert!(changed != first && changed == scene.get("/frame.rgba").ok().body);
}

#[test]
fn huge_text_costs_only_what_shows_and_has_limits() {
    let server = Server::new(&["--backend", "cpu", "--max-memory", "64MiB", "--max-text-work", "5000000"]);
    server.named("demo").send("DELETE", "").ok();
    let scene =
        writing(&server, json!({ "text": "█".repeat(4095), "size": 100_000, "shadow": 1000, "angle": 33 }));
    assert!(scene.frame("").pixels().all(|pixel| pixel.0 == [255; 4]));
    let too_long = scene.send_json("PATCH /layers/text", json!({ "text": "é".repeat(4097) }));
    too_long.refused(422, &["`text`", "4097", "--max-text-length"]);

    let heap = json!({ "text": "@\n".repeat(2000), "line_height": 0, "size": 200, "shadow": 0 });
    scene.set("text", heap).get("/frame.png").refused(413, &["--max-text-work"]);
    assert!(status(&scene)["error"].as_str().unwrap().contains("too much work"));
    assert!(ink(&scene.set("text", json!({ "text": "@" })).step(1).frame("")) > 1000.0);
    assert!(status(&scene)["error"].is_null());
}
