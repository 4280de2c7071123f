//! The image layer, assets, and the size and format of frames.

use image::{ExtendedColorType, ImageEncoder};

use crate::support::{Picture, Scene, Server, Value, assert_near, json, png, tarn};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const CLEAR: [u8; 4] = [0; 4];

fn showing(server: &Server, size: [u32; 2], mut layer: Value) -> Scene<'_> {
    layer["kind"] = json!("image");
    server.scene(json!({ "size": size, "layers": [layer] }))
}

/// 20×10: red, with a blue right quarter.
fn flag() -> Vec<u8> {
    png(20, 10, |x, _| if x < 15 { RED } else { BLUE })
}

#[test]
fn a_picture_at_its_own_size_is_exact_at_odd_widths_too() {
    let server = Server::on("cpu");
    for (width, height) in [(1, 1), (67, 3), (5, 130)] {
        let color = |x: u32, y: u32| [(x * 53) as u8, (y * 91) as u8, (x * y) as u8, 255];
        server.put_asset("noise.png", png(width, height, color));
        let scene = showing(&server, [width, height], json!({ "source": "noise.png" }));
        let expected = Picture::from_fn(width, height, |x, y| color(x, y).into());
        assert_eq!(scene.frame(""), expected);
        assert_eq!(scene.get("/frame.rgba").ok().body, expected.into_raw());
    }
}

#[test]
fn each_fit_places_the_picture() {
    let server = Server::on("cpu");
    server.put_asset("flag.png", flag());
    let fits = [
        ("cover", [RED, RED, RED]),
        ("contain", [CLEAR, BLUE, RED]),
        ("stretch", [BLUE, BLUE, RED]),
        ("tile", [BLUE, BLUE, BLUE]),
    ];
    for (fit, expected) in fits {
        let frame =
            showing(&server, [60, 60], json!({ "source": "flag.png", "fit": fit, "rect": [10, 10, 40, 40] }))
                .frame("");
        assert_eq!([(46, 12), (46, 30), (27, 30)].map(|at| frame[at].0), expected, "{fit}");
        assert_eq!([(9, 30), (50, 30), (30, 50)].map(|at| frame[at].0), [CLEAR; 3], "{fit}");
    }
}

#[test]
fn colours_blend_as_in_a_browser_and_jpeg_is_over_black() {
    let server = Server::on("cpu");
    server.put_asset("white.png", png(1, 1, |_, _| [255; 4]));
    let scene = showing(&server, [33, 17], json!({ "source": "white.png", "tint": "rgb(255 0 0 / 50%)" }));
    let near = |actual: &[u8], expected: &[u8]| {
        actual.iter().zip(expected).for_each(|(a, b)| assert_near(*a, *b, 2.0))
    };
    near(&scene.frame("")[(3, 3)].0, &[255, 0, 0, 128]);
    let jpeg = image::load_from_memory(&scene.get("/frame.jpg").ok().body).unwrap().into_rgb8();
    assert_eq!(jpeg.dimensions(), (33, 17));
    near(&jpeg[(32, 16)].0, &[128, 0, 0]);
    near(&scene.set("image", json!({ "color": "blue" })).frame("")[(3, 3)].0, &[128, 0, 127, 255]);
    assert_eq!(scene.set("image", json!({ "visible": false })).frame("")[(3, 3)].0, CLEAR);
}

#[test]
fn a_picture_turns_clockwise_about_its_middle_and_fades() {
    let server = Server::on("cpu");
    server.put_asset("flag.png", flag());
    let scene =
        showing(&server, [60, 60], json!({ "source": "flag.png", "rect": [10, 20, 40, 20], "angle": 90 }));
    let frame = scene.frame("");
    assert_eq!([(30, 12), (30, 47), (12, 30), (30, 52)].map(|at| frame[at].0), [RED, BLUE, CLEAR, CLEAR]);
    let frame = scene.set("image", json!({ "angle": -330, "opacity": 0.5, "color": "white" })).frame("");
    assert_near(frame.pixels().map(|pixel| f64::from(pixel[3]) / 255.0).sum::<f64>(), 0.5 * 40.0 * 20.0, 5.0);
    assert!(frame[(45, 39)][2] > 250 && frame[(45, 39)][0] < 5 && frame[(45, 39)][3].abs_diff(128) <= 1);
    assert!(scene.set("image", json!({ "opacity": 0 })).frame("").pixels().all(|pixel| pixel.0 == CLEAR));
}

#[test]
fn one_side_scales_a_frame_and_two_crop_it() {
    let server = Server::on("cpu");
    server.put_asset("flag.png", flag());
    let scene = showing(&server, [200, 100], json!({ "source": "flag.png" }));
    assert_eq!(
        ["width=50", "height=7", "width=1"].map(|query| scene.frame(query).dimensions()),
        [(50, 25), (14, 7), (1, 1)]
    );
    for query in ["width=30&height=60", "width=2&height=8000"] {
        assert!(scene.frame(query).pixels().all(|pixel| pixel.0 == RED), "{query}");
    }
    scene.get("/frame.png?height=8000").refused(413, &["16000", "8193"]);
    scene.get("/frame.gif").refused(404, &["png"]);
}

#[test]
fn a_shrunk_picture_is_averaged() {
    let server = Server::on("cpu");
    server
        .put_asset("stripes.png", png(1000, 1000, |x, _| if x % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    let frame = showing(&server, [37, 37], json!({ "source": "stripes.png" })).frame("");
    frame.pixels().for_each(|pixel| assert_near(pixel[0], 128, 3.0));
}

#[test]
fn a_sideways_photo_is_turned_upright() {
    let (server, mut jpeg) = (Server::on("cpu"), Vec::new());
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
    // One tag, orientation 6: turn it clockwise, so the bright left becomes the top.
    encoder
        .set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".into())
        .unwrap();
    let pixels: Vec<u8> = (0..32 * 16).map(|index| if index % 32 < 16 { 255 } else { 0 }).collect();
    encoder.write_image(&pixels, 32, 16, ExtendedColorType::L8).unwrap();
    server.put_asset("photo.jpg", &jpeg);
    let frame = showing(&server, [16, 32], json!({ "source": "photo.jpg" })).frame("");
    assert!(frame[(14, 2)][0] > 250 && frame[(1, 29)][0] < 5);
    server.send("PUT /v1/assets/half.jpg", &jpeg[..jpeg.len() - 9]).refused(400, &["half.jpg", "cut off"]);
}

#[test]
fn replacing_an_asset_updates_its_scenes_and_one_in_use_stays() {
    let server = Server::on("cpu");
    assert_eq!(server.send("PUT /v1/assets/a.png", flag()).status, 201);
    let scene = showing(&server, [4, 4], json!({ "source": "a.png" }));
    let mut socket = scene.socket("format=rgba");
    assert_eq!(socket.binary().1[..4], RED);
    server.send("PUT /v1/assets/a.png", "not a picture").refused(400, &["a.png", "PNG"]);
    assert_eq!(server.get("/v1/assets/a.png").body, flag());
    assert_eq!(server.send("PUT /v1/assets/a.png", png(1, 1, |_, _| BLUE)).status, 200);
    assert_eq!(socket.binary().1[..4], BLUE);

    server.send("DELETE /v1/assets/a.png", "").refused(409, &[&scene.id]);
    scene.set("image", json!({ "source": "sky" }));
    server.send("DELETE /v1/assets/a.png", "").ok();
    server.put_asset("sky", flag());
    assert_eq!(scene.frame("")[(0, 0)].0, RED);
    for name in [".hidden", "..%2Fup", "a%20b"] {
        server.send(&format!("PUT /v1/assets/{name}"), flag()).refused(422, &["asset name"]);
    }
}

#[test]
fn only_a_local_file_may_name_pictures_by_path() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("art")).unwrap();
    for name in ["art/flag.png", "art/private.png"] {
        std::fs::write(folder.path().join(name), flag()).unwrap();
    }
    std::fs::write(folder.path().join("lobby.lua"), "scene.add('image', { source = 'art/flag.png' })")
        .unwrap();
    let server = Server::start(tarn().args(["--in-memory", "lobby.lua"]).current_dir(folder.path()));
    let lobby = server.named("lobby");
    assert_eq!(lobby.frame("width=20")[(0, 0)].0, RED);
    lobby
        .send_json("PATCH /layers/image", json!({ "source": "art/private.png" }))
        .refused(422, &["no asset"]);
    lobby
        .send("PUT /script", "scene.add('image', { source = 'art/private.png' })")
        .refused(422, &["no asset"]);
    assert_eq!(server.load_with("id=copy", lobby.snapshot()).frame("width=20")[(0, 0)].0, RED);
}

#[test]
fn crops_fit_together_as_the_whole_frame() {
    let server = Server::on("cpu");
    for preset in ["pond", "snow", "double-slit"] {
        let scene = server.scene(json!({ "preset": preset, "size": [320, 180] }));
        let whole = scene.step(60).frame("width=640");
        for (x, y) in [(0, 0), (160, 90), (40, 20)] {
            let part = scene.frame(&format!("crop={x},{y},160,90&width=320"));
            let wanted = image::imageops::crop_imm(&whole, 2 * x, 2 * y, 320, 180).to_image();
            let error = part.iter().zip(wanted.iter()).map(|(got, wanted)| f64::from(got.abs_diff(*wanted)));
            assert!(
                part.dimensions() == (320, 180) && error.sum::<f64>() < 0.2 * part.len() as f64,
                "{preset}"
            );
        }
        for crop in ["0,0,0,10", "400,0,10,10", "1,2,3"] {
            scene.get(&format!("/frame.png?crop={crop}")).refused(422, &["crop"]);
        }
    }
}

#[test]
fn a_picture_shows_in_the_colours_that_its_file_means() {
    let server = Server::on("cpu");
    let (mut wide, mut linear) = (Vec::new(), Vec::new());
    let mut encoder = image::codecs::png::PngEncoder::new(&mut wide);
    encoder.set_icc_profile(moxcms::ColorProfile::new_display_p3().encode().unwrap()).unwrap();
    encoder.write_image(&[234, 51, 35], 1, 1, ExtendedColorType::Rgb8).unwrap();
    let mut encoder = png::Encoder::new(&mut linear, 1, 1);
    encoder.set_source_gamma(png::ScaledFloat::new(1.0));
    encoder.write_header().unwrap().write_image_data(&[128]).unwrap();
    for (file, color) in [(wide, [255, 0, 0]), (linear, [188; 3])] {
        server.put_asset("a.png", file);
        let shown = showing(&server, [4, 4], json!({ "source": "a.png" })).frame("")[(2, 2)];
        shown.0.into_iter().zip(color).for_each(|(got, wanted)| assert_near(got, wanted, 4.0));
    }
}

#[test]
fn what_cannot_be_shown_of_a_file_is_said() {
    let server = Server::on("cpu");
    for (brand, name) in [("heic", "HEIC"), ("avif", "AVIF")] {
        let file = format!("\0\0\0\x18ftyp{brand}\0\0\0\0mif1{brand}");
        server.send("PUT /v1/assets/photo", file).refused(400, &[name, "JPEG"]);
    }
    let mut gif = Vec::new();
    let frames = [RED, BLUE].map(|color| image::Frame::new(Picture::from_pixel(2, 2, color.into())));
    image::codecs::gif::GifEncoder::new(&mut gif).encode_frames(frames).unwrap();
    assert!(
        server.send("PUT /v1/assets/a.gif", gif).json()["warning"].as_str().unwrap().contains("first frame")
    );
    assert!(server.send("PUT /v1/assets/a.png", flag()).json()["warning"].is_null());
}

#[test]
fn stripes_squeezed_one_way_are_an_even_grey() {
    let server = Server::on("cpu");
    server
        .put_asset("stripes.png", png(100, 1010, |_, y| if y % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    let frame = showing(&server, [100, 97], json!({ "source": "stripes.png", "fit": "stretch" })).frame("");
    (0..97).for_each(|y| assert_near(frame[(50, y)][0], 128, 8.0));
}
