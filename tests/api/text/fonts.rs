//! Fonts as assets.

use super::{edges, ink, square_font, writing};
use crate::support::{Server, assert_near, json, png, succeeds, tarn};

#[test]
fn an_otf_is_drawn_exactly_and_what_it_lacks_comes_from_the_built_in_font() {
    let server = Server::on("cpu");
    server.put_asset("square", square_font::otf());
    let scene = writing(&server, json!({ "text": "A", "font": "square", "size": 100 }));
    assert_eq!((edges(&scene.frame("")), ink(&scene.frame(""))), ([175, 86, 225, 136], 2500.0));
    assert_eq!(scene.layer("text")["status"]["extent"], json!([100, 120]));
    let mixed = ink(&scene.set("text", json!({ "text": "Ab" })).frame(""));
    assert_eq!(scene.layer("text")["status"]["missing"], "");
    // Letters of the two fonts add up where they overlap, though their outlines wind opposite ways.
    assert_eq!(scene.set("text", json!({ "text": "A\n█", "line_height": 0 })).frame("")[(200, 100)][3], 255);
    assert_near(ink(&scene.set("text", json!({ "text": "b", "font": null })).frame("")), mixed - 2500.0, 3.0);
}

#[test]
fn a_font_is_listed_held_replaced_and_carried_by_snapshots() {
    let server = Server::on("cpu");
    server.put_asset("house.ttf", dejavu::serif::regular());
    server.put_asset("a.png", png(1, 1, |_, _| [9; 4]));
    let listed = server.get("/v1/assets").json();
    assert_eq!([&listed[0]["font"], &listed[1]["font"]], [&json!(null), &json!(true)]);
    let download = server.get("/v1/assets/house.ttf").ok();
    assert!(download.header("content-type") == "font/ttf" && download.body == dejavu::serif::regular());

    let built_in = writing(&server, json!({ "text": "Tarn" })).frame("");
    let scene = writing(&server, json!({ "text": "Tarn", "font": "house.ttf" }));
    let (serif, snapshot) = (scene.frame(""), scene.snapshot());
    assert!(serif != built_in);
    server.send("DELETE /v1/assets/house.ttf", "").refused(409, &[&scene.id]);
    server.put_asset("house.ttf", dejavu::sans::regular());
    assert!(scene.frame("") == built_in);
    assert!(server.load_with("id=copy", &snapshot).frame("") == serif);

    let other = Server::on("cpu");
    assert!(other.load(&snapshot).frame("") == serif);
    assert!(other.get("/v1/assets/house.ttf").ok().body == dejavu::serif::regular());
}

#[test]
fn a_bad_font_or_the_wrong_kind_of_asset_is_refused_by_name_and_the_scene_runs_on() {
    let server = Server::on("cpu");
    let (font, picture) = (dejavu::sans_mono::regular(), png(1, 1, |_, _| [255; 4]));
    server.put_asset("mono", font);
    server.put_asset("dot", &picture);
    let layers = json!([{ "kind": "image" }, { "kind": "mesh", "visible": false }, { "kind": "text", "text": "Hi", "font": "mono" }]);
    let scene = server.scene(json!({ "size": [90, 60], "layers": layers }));
    let before = scene.frame("");

    server.send("PUT /v1/assets/mono", &font[..font.len() / 2]).refused(400, &["mono", "font", "cut off"]);
    server.send("PUT /v1/assets/mono", "wOF2 and so on").refused(400, &["mono", "WOFF", "TTF"]);
    server.send("PUT /v1/assets/mono", "words").refused(400, &["mono", "OTF"]);
    server.send("PUT /v1/assets/mono", &picture).refused(409, &["`mono` as a font", &scene.id]);
    let refusals = [
        ("PATCH /layers/text", json!({ "font": "dot" }), "`dot` is a picture, not a font"),
        ("PATCH /layers/text", json!({ "font": "mona" }), "did you mean `mono`"),
        ("PATCH /layers/image", json!({ "source": "mono" }), "`mono` is a font, not a picture"),
        (
            "POST /layers/mesh/actions/fill",
            json!({ "field": "height", "value": "picture(\"mono\")" }),
            "`mono` is a font",
        ),
    ];
    for (line, body, words) in refusals {
        scene.send_json(line, body).refused(422, &[words]);
    }
    assert!(scene.step(1).frame("") == before);

    // A font does not hide a built-in picture.
    let sky = scene.set("image", json!({ "source": "sky" })).frame("");
    server.put_asset("sky", font);
    assert!(scene.frame("") == sky);
}

#[test]
fn a_font_that_is_damaged_inside_never_ends_its_scene() {
    let server = Server::on("cpu");
    server.named("demo").send("DELETE", "").ok();
    let (scene, mut random) =
        (writing(&server, json!({ "text": "Affié x\u{301} ΩЖ" })), fastrand::Rng::with_seed(1));
    let mut drawn = 0;
    for round in 0..60 {
        let mut file = if round % 2 == 0 { square_font::otf() } else { dejavu::sans::extra_light().to_vec() };
        for _ in 0..file.len() / 150 {
            let at = random.usize(4..file.len());
            file[at] = random.u8(..);
        }
        let answer = server.send("PUT /v1/assets/worn", file);
        if answer.status >= 400 {
            answer.refused(400, &["worn", "font"]);
        } else {
            scene.set("text", json!({ "font": "worn" })).frame("width=100");
            drawn += 1;
        }
    }
    assert!(drawn > 10 && scene.status()["state"] == "live");
}

#[test]
fn a_font_may_lie_in_the_assets_folder_or_be_named_by_its_path() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("shared")).unwrap();
    std::fs::write(folder.path().join("shared/square.otf"), square_font::otf()).unwrap();
    std::fs::write(folder.path().join("sign.lua"), "scene.add('text', { text = 'A', size = 100 })").unwrap();
    let render = ["render", "sign.lua", "-o", "sign.png", "--set", "text.font=shared/square.otf"];
    succeeds(tarn().args(render).current_dir(folder.path()));
    assert_eq!(ink(&image::open(folder.path().join("sign.png")).unwrap().into_rgba8()), 2500.0);

    let start = || {
        Server::start(
            tarn().args(["--data-dir", "data", "--assets-dir", "shared"]).current_dir(folder.path()),
        )
    };
    let mut server = start();
    let id = writing(&server, json!({ "text": "A", "size": 100, "font": "square.otf" })).id;
    assert!(server.stop("TERM").success());
    assert_eq!(ink(&start().named(&id).frame("")), 2500.0);
}

#[test]
fn the_built_in_fonts_terms_can_be_read() {
    let printed = succeeds(tarn().arg("font-license"));
    for words in ["DejaVu", "Bitstream, Inc.", "Tavmjong Bah", "Permission is hereby granted", "AS IS"] {
        assert!(printed.contains(words), "{words}");
    }
    assert_eq!(Server::on("cpu").get("/v1/font-license").ok().text(), printed);
}
