//! Deep water and pressure, against closed forms.

use std::f32::consts::TAU;

use crate::support::{Field, Scene, Server, Value, assert_near, json};

fn pool<'a>(server: &'a Server, size: [u32; 2], more: Value) -> Scene<'a> {
    let mut layer = json!({ "kind": "ripples", "rule": "deep", "cell_size": 1, "speed": 30, "damping": 0 });
    layer.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    server.scene(json!({ "size": size, "layers": [layer] }))
}

fn field([columns, rows]: [usize; 2], value: impl Fn(f32, f32) -> f32) -> Field {
    Field::from_fn(columns, rows, |x, y| value(x as f32, y as f32).into())
}

fn heights(scene: &Scene) -> Vec<f32> {
    scene.field("ripples", "height").values
}

fn tallest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(0.0, |most, value| most.max(value.abs()))
}

fn bell(x: f32, y: f32, [across, down]: [f32; 2]) -> f32 {
    (-((x - across).powi(2) + (y - down).powi(2)) / 12.0).exp()
}

on_both_backends! {
    fn a_waves_speed_goes_with_the_root_of_its_length_in_any_direction(server: &Server) {
        for [across, down] in [[12.0, 0.0], [6.0, 0.0], [2.0, 0.0], [0.0, 3.0], [3.0, 3.0], [8.0, 4.0]] {
            let scene = pool(server, [48, 48], json!({ "speed": 10, "edges": "wrap" }));
            scene.put("ripples", "height", &field([48, 48], |x, y| (TAU * (across * x + down * y) / 48.0).cos()));
            let length = 48.0 / f32::hypot(across, down);
            let expected = TAU / length * 10.0 * (length / 16.0).sqrt();
            let ticks = (60.0 / expected).round();
            let [first, second, third] = [1, ticks as u64, ticks as u64].map(|ticks| heights(scene.step(ticks))[0]);
            assert_near(((first + third) / (2.0 * second)).acos() * 60.0 / ticks / expected, 1.0, 0.05);
        }
    }

    fn no_tap_reaches_over_a_thin_bank(server: &Server) {
        let scene = pool(server, [60, 60], json!({}));
        scene.put("ripples", "mask", &field([60, 60], |x, y| f32::from(x != y)));
        scene.put("ripples", "pressure", &field([60, 60], |x, y| bell(x, y, [34.0, 28.0]) * f32::from(x >= y)));
        scene.act("ripples", "drop", json!({ "x": 36, "y": 20, "radius": 4 }));
        let heights = heights(scene.step(90));
        let side = |is_near: bool| tallest((0..3600).filter(|cell| (cell % 60 > cell / 60) == is_near).map(|cell| heights[cell]));
        assert!(side(true) > 0.1 && side(false) == 0.0);
    }

    fn rings_leave_through_open_edges_as_if_there_were_none(server: &Server) {
        let rings = |side: u32, edges: &str| {
            let scene = pool(server, [side, side], json!({ "edges": edges }));
            scene.act("ripples", "drop", json!({ "x": side / 2 - 10, "y": side / 2, "radius": 3 }));
            let (heights, first) = (heights(scene.step(360)), (side as usize - 50) / 2);
            (0..2500).map(|cell| heights[(first + cell / 50) * side as usize + first + cell % 50]).collect::<Vec<_>>()
        };
        let open = rings(250, "absorb");
        let echo = |edges| tallest(rings(50, edges).iter().zip(&open).map(|(own, open)| own - open));
        assert!(echo("absorb") < 0.06 * echo("free"), "{} of {}", echo("absorb"), echo("free"));
    }

    fn steady_pressure_leaves_its_own_hollow(server: &Server) {
        let pressure = field([40, 30], |x, y| bell(x, y, [2.0, 12.0]));
        let mean = pressure.values.iter().sum::<f32>() / 1200.0;
        for rule in ["wave", "deep"] {
            for (edges, level) in [("fixed", 0.0), ("free", mean), ("wrap", mean)] {
                let scene = pool(server, [40, 30], json!({ "rule": rule, "edges": edges, "damping": 5 }));
                let heights = heights(scene.put("ripples", "pressure", &pressure).step(500));
                let misses = heights.iter().zip(&pressure.values).map(|(height, pressure)| height + pressure - level);
                assert!(tallest(misses) < 2e-3, "{rule} with {edges} edges");
                assert_eq!(scene.field("ripples", "pressure").values, pressure.values);
            }
        }
    }

    fn pressed_and_rained_on_water_repeats_across_batches_and_snapshots(server: &Server) {
        for rule in ["wave", "deep"] {
            let rain = json!({ "kind": "weather", "rain": 40, "onto": "ripples" });
            let scene = server.scene(json!({ "size": [90, 70], "layers": [{ "kind": "ripples", "rule": rule }, rain] }));
            scene.put("ripples", "mask", &field([45, 35], |x, y| f32::from(x + y > 12.0)));
            scene.put("ripples", "pressure", &field([45, 35], |x, y| bell(x, y, [40.0, 20.0]))).step(30);
            scene.send("DELETE /layers/weather", "").ok();
            let copy = server.load_with(&format!("id={rule}&running=false"), scene.snapshot());
            assert_eq!(heights(scene.step(40)), heights(copy.step(1).step(26).step(13)), "{rule}");
        }
    }

    fn a_hulls_wake_lies_within_kelvins_wedge(server: &Server) {
        let water = json!({ "kind": "ripples", "rule": "deep", "cell_size": 1, "speed": 30, "damping": 0.2 });
        let scene = server.scene(json!({ "size": [260, 160], "layers": [water, { "kind": "sprites", "on": "ripples" }] }));
        let hull = json!({ "source": "boat", "x": 20, "y": 80, "size": 14, "vx": 27, "wake": 1, "buoyancy": 0 });
        scene.act("sprites", "add_sprite", hull);
        let (heights, bow) = (heights(scene.step(480)), 236.0);
        // Well behind the bow, but ahead of the rings from its start.
        let within = |degrees: std::ops::Range<f32>| {
            let is_there = |cell: &usize| {
                let (behind, aside) = (bow - (cell % 260) as f32, ((cell / 260) as f32 - 80.0).abs());
                (40.0..70.0).contains(&behind) && degrees.contains(&aside.atan2(behind).to_degrees())
            };
            tallest((0..heights.len()).filter(is_there).map(|cell| heights[cell]))
        };
        assert!(within(12.0..22.0) > 0.02 && within(38.0..90.0) < 0.25 * within(12.0..22.0));
        // Its crests keep pace with it, so they are 16·(27/30)² cells apart.
        let track = &heights[80 * 260..][165..217];
        let crests: Vec<_> = (1..51).filter(|&at| track[at] > track[at - 1].max(track[at + 1])).collect();
        assert_near((crests[crests.len() - 1] - crests[0]) as f32 / (crests.len() - 1) as f32, 13.0, 1.3);
    }
}

#[test]
fn the_backends_agree_on_deep_water() {
    for edges in ["fixed", "free", "wrap", "absorb"] {
        let [native, device] = ["cpu", "gpu"].map(|backend| {
            let server = Server::on(backend);
            let scene = pool(&server, [37, 7], json!({ "edges": edges, "damping": 0.5 }));
            scene.put("ripples", "mask", &field([37, 7], |x, y| f32::from(x != 9.0 || y > 3.0)));
            scene.put("ripples", "medium", &field([37, 7], |x, _| 0.4 + x / 70.0));
            scene.put("ripples", "pressure", &field([37, 7], |x, y| bell(x, y, [30.0, 1.0])));
            heights(scene.put("ripples", "height", &field([37, 7], |x, y| bell(x, y, [4.0, 3.0]))).step(100))
        });
        assert!(
            tallest(native.iter().zip(&device).map(|(native, device)| native - device)) < 1e-4,
            "{edges}"
        );
        assert!(tallest(native) > 0.1);
    }
}
