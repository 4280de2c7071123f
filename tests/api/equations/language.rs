//! What formulas mean, where Luau's own answer would be rounded away or Luau has none.

use super::{beyond, filled, laplace, solver, zipped};
use crate::support::{Field, Server, assert_near, json, png};

type Exact = fn(f64) -> f64;

on_both_backends! {
    fn whole_numbers_are_exact_at_every_jump(server: &Server) {
        let scene = solver(server, json!({ "u": {} }), json!({ "grid": [300, 3] }));
        let cases: [(&str, Exact); 9] = [
            ("(x - 150) % 7 + 10 * ((x - 150) // -49)", |x| (x - 150.0).rem_euclid(7.0) + 10.0 * ((x - 150.0) / -49.0).floor()),
            ("(x - 150) % -3", |x| -(150.0 - x).rem_euclid(3.0)),
            ("round((x - 150) / 2) + 1000 * sign(x - 150)", |x| ((x - 150.0) / 2.0).round() + 1e3 * f64::from((x - 150.0).total_cmp(&0.0) as i8)),
            ("ceil(x / 4) - floor(-x / 8)", |x| (x / 4.0).ceil() - (-x / 8.0).floor()),
            ("(x - 150) ^ 3 + (-1) ^ x + 0 ^ x", |x| (x - 150.0).powi(3) + (-1.0_f64).powf(x) + 0.0_f64.powf(x)),
            ("floor(30 / 2 ^ (x % 8)) % 2", |x| f64::from(30 >> (x as u32 % 8) & 1)),
            ("-2 ^ 2 ^ 3 --1\n + x --[[ more ]] * 0b11", |x| 3.0 * x - 256.0),
            ("x == 3 and 1 or x ~= 4 and 2 or 3", |x| if x == 3.0 { 1.0 } else { 2.0 + f64::from(x == 4.0) }),
            ("if (x < 9) == (x <= 5) and true then min(x, 0 / 0) else 1e9 + 1 - 1e9", |x| if (6.0..9.0).contains(&x) { 1.0 } else { x }),
        ];
        for (formula, expected) in cases {
            assert_eq!(filled(&scene, formula).distance(&Field::from_fn(300, 3, |x, _| expected(x))), 0.0, "{formula}");
        }
    }

    fn functions_are_exact_to_a_few_last_places_over_their_range(server: &Server) {
        let scene = solver(server, json!({ "u": {}, "v": {} }), json!({ "grid": [500, 4] }));
        // Each has the ends of its range, and the size below which its error is not relative.
        let cases: [(&str, Exact, [f64; 2], f64); 12] = [
            ("sin(v)", f64::sin, [-3e3, 3e3], 1.0),
            ("cos(v)", f64::cos, [-9.0, 9.0], 1.0),
            ("exp(v)", f64::exp, [-25.0, 25.0], 0.0),
            ("log(v)", f64::ln, [1e-3, 3.0], 1.0),
            ("sinh(v)", f64::sinh, [-1e-3, 1e-3], 0.0),
            ("cosh(v)", f64::cosh, [-9.0, 9.0], 0.0),
            ("tanh(v)", f64::tanh, [-200.0, 200.0], 0.0),
            ("asin(v)", f64::asin, [-1.0, 1.0], 0.1),
            ("acos(v)", f64::acos, [-1.0, 1.0], 0.1),
            ("atan2(v, -2) + atan2(0, 0 * abs(v))", |v| v.atan2(-2.0), [-9.0, 9.0], 0.0),
            ("v ^ -1.7", |v| v.powf(-1.7), [0.01, 50.0], 0.0),
            ("smoothstep(3, 1, v)", |v| [((3.0 - v) / 2.0).clamp(0.0, 1.0)].map(|s| s * s * (3.0 - 2.0 * s))[0], [0.0, 4.0], 1.0),
        ];
        for (formula, exact, [low, high], floor) in cases {
            let v = Field::from_fn(500, 4, |x, y| low + (high - low) * (4.0 * x + y) / 1999.0);
            let ours = filled(scene.put("e", "v", &v), formula);
            let error = zipped(&ours, &v, |ours, v| (ours - exact(v)) / exact(v).abs().max(floor)).peak();
            assert!(error < 4e-6, "{formula} is off by {error}");
        }
    }

    fn a_travelling_wave_is_as_exact_after_a_year(server: &Server) {
        let scene = solver(server, json!({ "u": {} }), json!({ "dt": 3.15e7 }));
        let expected = Field::from_fn(40, 30, |x, _| (0.3 * (x - 80.0 * 3.15e7) + 1.0).sin());
        assert!(filled(scene.step(1), "sin(0.3 * (x - 80 * t) + 1)").distance(&expected) < 1e-5);
    }

    fn neighbours_of_anything_nest_and_follow_the_edges(server: &Server) {
        for (edges, [columns, rows]) in [("wrap", [37, 21]), ("fixed", [70, 19]), ("free", [330, 9]), ("wrap", [3, 2]), ("free", [1, 1])] {
            let params = json!({ "grid": [columns, rows], "edges": edges, "cell_size": 0.5 });
            let (scene, v) = (solver(server, json!({ "u": {}, "v": {} }), params), Field::noise(columns, rows, 1));
            let of = |value: &dyn Fn(f64, f64) -> f64| Field::from_fn(columns, rows, value);
            let at = |field: &Field, dx, dy| of(&|x, y| beyond(field, edges, x + dx, y + dy));
            let inner = of(&|x, y| v.at(x as usize, y as usize).powi(2) + x / 20.0);
            let slope = zipped(&at(&inner, 0.0, 1.0), &at(&inner, 0.0, -1.0), |below, above| below - above);
            let cases = [
                ("at(at(v, 8, -7), -3, 8)", at(&at(&v, 8.0, -7.0), -3.0, 8.0)),
                ("laplace(ddy(v^2 + x / 10)) / 4 + v^2", zipped(&laplace(&slope, edges), &v, |sum, v| sum + v * v)),
                ("laplace(1) / 4 + at(y, 0, 2)", zipped(&laplace(&of(&|_, _| 1.0), edges), &at(&of(&|_, y| y / 2.0), 0.0, 2.0), |a, b| a + b)),
                ("ddx(e.v)", zipped(&at(&v, 1.0, 0.0), &at(&v, -1.0, 0.0), |right, left| right - left)),
            ];
            for (formula, expected) in cases {
                let distance = filled(scene.put("e", "v", &v), formula).distance(&expected);
                assert!(distance < 1e-4, "{formula} with {edges} edges is off by {distance}");
            }
        }
    }

    fn chance_is_even_new_for_each_use_and_from_the_seed(server: &Server) {
        let seeded = |seed: u64| {
            let layer = json!({ "kind": "equations", "name": "e", "grid": [200, 200], "fields": { "u": {} } });
            server.scene(json!({ "seed": seed, "layers": [layer] }))
        };
        let (scene, cells) = (seeded(1), 200.0 * 200.0);
        let first = filled(&scene, "random()");
        assert!(first.values.iter().all(|value| (0.0..1.0).contains(value)));
        assert_near(first.sum() / cells, 0.5, 0.01);
        assert_near(filled(&scene, "random() - random()").sum_of_squares() / cells, 1.0 / 6.0, 0.01);
        let copy = server.load_with("id=copy&running=false", scene.snapshot());
        let again = filled(&scene, "random()");
        assert_near(zipped(&first, &again, |a, b| a - b).sum_of_squares() / cells, 1.0 / 6.0, 0.01);
        assert_eq!((again, first.clone()), (filled(&copy, "random()"), filled(&seeded(1), "random()")));
        assert_ne!(first, filled(&seeded(2), "random()"));

        let noise = filled(&scene, "noise(x / 10, y / 10)");
        assert!((0.7..1.2).contains(&noise.peak()) && noise.sum().abs() < 0.05 * cells, "{noise:?}");
        let step = zipped(&noise, &filled(&scene, "noise((x + 1) / 10, y / 10)"), |a, b| a - b);
        assert!(step.peak() < 0.3, "it is smooth");
        assert_eq!(noise, filled(&scene, "fbm(x / 10, y / 10, 1)"));
        assert!(noise.distance(&filled(&scene, "fbm(x / 10, y / 10, 4)")) > 0.2);
        assert!(noise.distance(&filled(&seeded(2), "noise(x / 10, y / 10)")) > 0.5);
    }

    fn pictures_and_other_layers_are_stretched_over_the_grid(server: &Server) {
        server.put_asset("ramp.png", png(20, 5, |x, _| [10 * x as u8, 10 * x as u8, 10 * x as u8, 255]));
        let own = json!({ "kind": "equations", "name": "e", "grid": [40, 30], "fields": {
            "u": {}, "first": { "start": "picture('ramp.png')" },
        }});
        let scene = server.scene(json!({ "layers": [{ "kind": "mesh", "name": "my-tank", "grid": [10, 60] }, own] }));
        scene.put("my-tank", "height", &Field::from_fn(10, 60, |x, y| x + 100.0 * y)).step(1);
        let ramp = |top: f64| Field::from_fn(40, 30, |x, _| ((x - 0.5) / 2.0).clamp(0.0, 19.0) * top / 255.0);
        assert!(scene.field("e", "first").distance(&ramp(10.0)) < 1e-5);
        server.put_asset("ramp.png", png(20, 5, |x, _| [5 * x as u8, 5 * x as u8, 5 * x as u8, 255]));
        assert!(filled(&scene, "picture(\"ramp.png\")").distance(&ramp(5.0)) < 1e-5);

        let tank = scene.field("my-tank", "height");
        let expected = Field::from_fn(40, 30, |x, y| {
            let column = ((x - 1.5) / 4.0).clamp(0.0, 9.0);
            let between = |column: f64| (tank.at(column as usize, 2 * y as usize) + tank.at(column as usize, 2 * y as usize + 1)) / 2.0;
            between(column) + column.fract() * (between(column.ceil()) - between(column))
        });
        assert!(filled(&scene, "field('my-tank.height')").distance(&expected) < 2e-3);
    }
}

#[test]
fn gpu_and_cpu_draw_the_same_chance() {
    let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
        let fields =
            json!({ "u": { "start": "random()", "next": "u + random() + fbm(x / 7 - 9, y / 7 + t, 3)" } });
        solver(&Server::on(backend), fields, json!({ "steps": 2 })).step(2).field("e", "u")
    });
    assert!(cpu.distance(&gpu) < 1e-4 && cpu.peak() > 3.0);
}
