//! Sprites: how they move, float and look, and how their pictures are kept.

use crate::support::{Field, Scene, Server, Value, assert_near, json, png};

fn dry(server: &Server) -> Scene<'_> {
    server.scene(json!({ "size": [200, 100], "layers": [{ "kind": "sprites" }] }))
}

fn afloat(server: &Server, water: Value) -> Scene<'_> {
    let floor = json!({ "kind": "image", "color": "#ccc" });
    server.scene(
        json!({ "size": [200, 100], "layers": [floor, water, { "kind": "sprites", "on": "ripples" }] }),
    )
}

fn add(scene: &Scene, sprite: Value) -> Value {
    scene.act("sprites", "add_sprite", sprite)["id"].take()
}

fn rows(scene: &Scene) -> Vec<Vec<f32>> {
    scene.field("sprites", "sprites").values.chunks(6).map(<[f32]>::to_vec).collect()
}

/// Red on the left and blue on the right.
fn upload_bar(server: &Server) {
    let bar = png(40, 10, |x, _| if x < 20 { [255, 0, 0, 255] } else { [0, 0, 255, 255] });
    server.send("PUT /v1/assets/bar.png", bar).ok();
}

on_both_backends! {
    fn drag_slows_a_sprite_as_its_formula_says(server: &Server) {
        let scene = dry(server);
        add(&scene, json!({ "source": "leaf", "x": 10, "y": 20, "vx": 100, "vy": -30, "spin": 900, "drag": 2 }));
        let kept = (-2.0_f64).exp();
        let way = (1.0 - kept) / 2.0;
        let expected = [1.0, 10.0 + 100.0 * way, 20.0 - 30.0 * way, 100.0 * kept, -30.0 * kept, 900.0 * way];
        rows(scene.step(60))[0].iter().zip(expected).for_each(|(&actual, expected)| assert_near(actual, expected, 0.01));
    }

    fn changing_some_sprites_leaves_the_rest_as_they_were(server: &Server) {
        let scene = dry(server);
        let ids: Vec<_> = (0..70).map(|index| add(&scene, json!({ "source": "flake", "x": index, "vy": 60 }))).collect();
        scene.step(10).act("sprites", "remove_sprite", json!({ "id": ids[3] }));
        scene.act("sprites", "set_sprite", json!({ "id": ids[68], "vx": 6, "angle": 45, "size": 9 }));
        assert_eq!(add(&scene, json!({ "source": "koi" })), 71);
        let rows = rows(scene.step(10));
        assert_eq!(rows[3], [5.0, 4.0, 70.0, 0.0, 60.0, 0.0]);
        rows[67].iter().zip([69.0, 69.0, 70.0, 6.0, 60.0, 45.0]).for_each(|(&own, other)| assert_near(own, other, 1e-3));
        assert_eq!(rows[69], [71.0, 100.0, 50.0, 0.0, 0.0, 0.0]);
        assert_eq!(scene.act("sprites", "get_sprite", json!({ "id": 5 }))["x"], 4);
        scene.act("sprites", "clear", json!({}));
        assert!(scene.step(1).frame("").pixels().all(|pixel| pixel[3] == 0));
        assert_eq!(scene.layer("sprites")["status"]["fields"]["sprites"], json!([6, 0]));
    }

    fn a_sprite_slides_down_a_slope_by_its_buoyancy(server: &Server) {
        let scene = afloat(server, json!({ "kind": "ripples", "speed": 0 }));
        scene.put("ripples", "height", &Field::from_fn(100, 50, |column, _| 0.002 * column));
        for buoyancy in [0, 1, 2] {
            add(&scene, json!({ "source": "leaf", "size": 10, "buoyancy": buoyancy }));
        }
        for (row, buoyancy) in rows(scene.step(60)).iter().zip([0.0, 1.0, 2.0]) {
            assert_near(row[3], -6.0 * buoyancy, 0.01);
            assert_near(row[4], 0.0, 1e-3);
        }
    }

    fn no_sprite_leaves_its_pond_however_fast(server: &Server) {
        let scene = afloat(server, json!({ "kind": "ripples" }));
        scene.put("ripples", "mask", &Field::from_fn(100, 50, |column, _| f64::from(column != 50.0)));
        for speed in [40, 300, 5000] {
            add(&scene, json!({ "source": "boat", "x": 70, "y": 30, "size": 12, "vx": speed, "vy": speed / 2, "wake": 1 }));
        }
        for _ in 0..30 {
            assert!(rows(scene.step(4)).iter().all(|row| row[1] > 0.0 && row[1] < 100.0 && row[2] > 0.0 && row[2] < 100.0));
        }
        let heights = scene.field("ripples", "height").values;
        assert!((0..5000).all(|cell| cell % 100 < 50 || heights[cell] == 0.0));
    }

    fn a_wake_moves_other_sprites_adds_no_water_and_repeats(server: &Server) {
        let scene = afloat(server, json!({ "kind": "ripples", "edges": "wrap" }));
        add(&scene, json!({ "source": "leaf", "x": 80, "y": 75, "size": 10 }));
        let boat = add(&scene, json!({ "source": "boat", "x": 50, "y": 50, "size": 30, "wake": 1 }));
        assert!(scene.step(20).field("ripples", "height").values.iter().all(|&height| height == 0.0));
        scene.act("sprites", "set_sprite", json!({ "id": boat, "vx": 70 }));
        let copy = server.load_with("id=copy&running=false", scene.step(25).snapshot());
        assert_eq!(rows(scene.step(35)), rows(copy.step(3).step(32)));
        let ([leaf, boat], heights) = (<[_; 2]>::try_from(rows(&scene)).unwrap(), scene.field("ripples", "height").values);
        assert!((leaf[1] - 80.0).hypot(leaf[2] - 75.0) > 0.05 && boat[3] > 63.0, "{leaf:?} {boat:?}");
        assert!(heights.iter().sum::<f32>().abs() < 1e-3 * heights.iter().map(|height| height.abs()).sum::<f32>());
        assert!(scene.frame("") == copy.frame(""));
    }

    fn a_picture_is_placed_turned_tinted_and_faded(server: &Server) {
        upload_bar(server);
        let scene = dry(server);
        let id = add(&scene, json!({ "source": "bar.png", "x": 60, "y": 50, "size": 80, "angle": 90 }));
        let frame = scene.frame("");
        assert_eq!([frame[(60, 12)].0, frame[(51, 88)].0], [[255, 0, 0, 255], [0, 0, 255, 255]]);
        assert_eq!(frame.pixels().filter(|pixel| pixel[3] > 4).count(), 80 * 20);
        scene.act("sprites", "set_sprite", json!({ "id": id, "opacity": 0.5, "tint": "#00f" }));
        let frame = scene.frame("");
        assert_eq!([frame[(60, 12)][0], frame[(60, 88)][2]], [0, 255]);
        assert_near(frame[(60, 88)][3], 127.5, 1.0);
    }
}

#[test]
fn the_backends_agree_on_floating_sprites() {
    let [native, device] = ["cpu", "gpu"].map(|backend| {
        let server = Server::on(backend);
        let scene = afloat(&server, json!({ "kind": "ripples", "rule": "deep" }));
        add(&scene, json!({ "source": "boat", "x": 40, "size": 30, "vx": 80, "wake": 2, "drag": 0.3 }));
        add(&scene, json!({ "source": "leaf", "x": 70, "y": 35, "size": 12, "spin": 500 }));
        [rows(scene.step(70)).concat(), scene.field("ripples", "height").values].concat()
    });
    native.iter().zip(device).for_each(|(&native, device)| assert_near(native, device, 2e-3));
}

#[test]
fn afloat_a_sprite_shades_the_floor_and_catches_the_light() {
    let server = Server::on("cpu");
    let scene = afloat(
        &server,
        json!({ "kind": "ripples", "speed": 0, "refraction": 0, "reflection": 0, "caustics": 0 }),
    );
    add(&scene, json!({ "source": "lily", "size": 40, "angle": 180, "buoyancy": 0 }));
    let level = scene.frame("");
    assert!(level[(108, 70)][0] < 160 && level[(90, 26)][0] == 204);
    let tilted =
        scene.put("ripples", "height", &Field::from_fn(100, 50, |_, row| 0.06 * row)).step(20).frame("");
    assert!(tilted[(108, 50)][1] > level[(108, 50)][1] + 15);
}

#[test]
fn a_koi_bends_only_while_it_swims() {
    let server = Server::on("cpu");
    let scene = dry(&server);
    let id = add(&scene, json!({ "source": "koi", "size": 160 }));
    let tail = |ticks| {
        scene.step(ticks).act("sprites", "set_sprite", json!({ "id": id, "x": 100 }));
        let frame = scene.frame("");
        let rows = (0..100).map(|y| (y as f32 + 0.5, f32::from(frame[(40, y)][3])));
        rows.clone().map(|(y, alpha)| y * alpha).sum::<f32>() / rows.map(|(_, alpha)| alpha).sum::<f32>()
            - 50.0
    };
    assert!(tail(10).abs() < 0.2);
    scene.act("sprites", "set_sprite", json!({ "id": id, "vx": 100 }));
    let sways = [(); 6].map(|()| tail(10));
    assert!(sways.iter().any(|&sway| sway > 4.0) && sways.iter().any(|&sway| sway < -4.0), "{sways:?}");
}

#[test]
fn a_sprite_holds_its_asset_follows_it_and_takes_it_along() {
    let server = Server::on("cpu");
    upload_bar(&server);
    let scene = dry(&server);
    let id = add(&scene, json!({ "source": "bar.png" }));
    scene.set("sprites", json!({ "shadow": 0.2 }));
    assert_eq!(server.send("DELETE /v1/assets/bar.png", "").status, 409);
    let (before, snapshot) = (scene.frame(""), scene.snapshot());
    server.send("PUT /v1/assets/bar.png", png(4, 4, |_, _| [0, 255, 0, 255])).ok();
    assert_eq!(scene.frame("")[(100, 50)].0, [0, 255, 0, 255]);
    let elsewhere = Server::on("cpu");
    for server in [&server, &elsewhere] {
        assert!(server.load_with("id=copy&running=false", snapshot.clone()).frame("") == before);
    }
    scene.act("sprites", "set_sprite", json!({ "id": id, "source": "leaf" }));
    server.send("DELETE /v1/assets/bar.png", "").ok();
}

#[test]
fn mistakes_are_refused_by_name_and_change_nothing() {
    let server = Server::new(&["--max-sprites", "2"]);
    let scene = afloat(&server, json!({ "kind": "ripples" }));
    add(&scene, json!({ "source": "leaf" }));
    let act = |action: &str, args| scene.send_json(&format!("POST /layers/sprites/actions/{action}"), args);
    act("add_sprite", json!({ "source": "lilly" })).refused(422, &["lilly", "`lily`"]);
    act("add_sprite", json!({ "source": "leaf", "drag": -1 })).refused(422, &["drag"]);
    act("set_sprite", json!({ "id": 7, "x": 1 })).refused(422, &["`id` 7"]);
    act("set_sprite", json!({ "id": 1, "x": 1, "source": "nothing" })).refused(422, &["nothing"]);
    for (on, word) in [("image", "float"), ("riples", "`ripples`"), ("sprites", "float")] {
        scene.send_json("PATCH /layers/sprites", json!({ "on": on })).refused(422, &["`on`", word]);
    }
    scene.send("DELETE /layers/ripples", "").refused(422, &["`on`"]);
    assert_eq!(rows(scene.step(5)), [[1.0, 100.0, 50.0, 0.0, 0.0, 0.0]]);
    add(&scene, json!({ "source": "leaf" }));
    act("add_sprite", json!({ "source": "leaf" })).refused(422, &["sprites", "limit is 2"]);
}

#[test]
fn weather_draws_its_flakes_as_a_picture_of_any_size_and_colour() {
    let server = Server::on("cpu");
    server.send("PUT /v1/assets/dot.png", png(8, 8, |_, _| [255; 4])).ok();
    let weather = json!({ "kind": "weather", "clouds": 0, "wind": 0, "sway": 0, "ground": [70, 70] });
    let scene = server.scene(json!({ "size": [200, 100], "layers": [weather] }));
    scene.act("weather", "emit", json!({ "kind": "snow", "x": 100, "y": 40 }));
    let area =
        || scene.frame("width=800").pixels().map(|pixel| f64::from(pixel[3]) / 255.0 / 16.0).sum::<f64>();
    let speck = area();
    scene.set("weather", json!({ "size": 3, "color": "red" }));
    assert_near(area() / speck, 9.0, 0.3);
    assert_eq!(scene.frame("")[(100, 40)].0[..3], [255, 0, 0]);
    // On the ground it is seen at a slant.
    scene.set("weather", json!({ "sprite": "dot.png", "size": 2 })).step(120);
    assert_near(area(), 32.0 * 32.0 * 0.55, 20.0);
    scene.set("weather", json!({ "show_settled": false }));
    assert_eq!(area(), 0.0);
}

#[test]
fn koi_flee_a_touch() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "preset": "koi" }));
    let first = |scene: &Scene| scene.field("fish", "sprites").values[1..5].to_vec();
    let calm = first(scene.step(60));
    let touch = [calm[0] + 0.5 * calm[2], calm[1] + 0.5 * calm[3]];
    let fled =
        first(scene.event("pointer", json!({ "x": touch[0], "y": touch[1], "phase": "down" })).step(45));
    assert!(fled[2].hypot(fled[3]) > 1.5 * calm[2].hypot(calm[3]));
    assert!((fled[0] - touch[0]).hypot(fled[1] - touch[1]) > 60.0);
}
