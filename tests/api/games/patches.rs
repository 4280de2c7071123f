//! Regions of a field, in streams and in exports.

use crate::support::{Field, Server, Socket, Value, assert_near, json, succeeds, tarn};

fn cut(field: &Field, header: &Value) -> Vec<f32> {
    let [column, row, columns, rows]: [usize; 4] = serde_json::from_value(header["region"].clone()).unwrap();
    let every = |first, count| (first..first + count).step_by(header["stride"].as_u64().unwrap() as usize);
    every(row, rows).flat_map(|y| every(column, columns).map(move |x| field.at(x, y) as f32)).collect()
}

#[track_caller]
fn expect_patch(socket: &mut Socket, field: &Field, region: [u32; 4]) {
    let (header, payload) = socket.binary();
    assert_eq!(header["region"], json!(region));
    assert!(bytemuck::pod_collect_to_vec::<_, f32>(&payload) == cut(field, &header), "{header}");
    assert_eq!(
        4 * header["width"].as_u64().unwrap() * header["height"].as_u64().unwrap(),
        payload.len() as u64
    );
}

on_both_backends! {
    fn each_player_follows_a_patch_of_its_own(server: &Server) {
        let scene = server.scene(json!({ "size": [320, 180], "layers": [{ "kind": "ripples" }] }));
        let heights = scene.put("ripples", "height", &Field::noise(160, 90, 1)).step(1).field("ripples", "height");
        let query = |player: u32| format!("layer=ripples&region={},{player},16,12&stride={}&fps={}", 3 * player, 1 + player % 3, 100 + player);
        let mut sockets: Vec<_> = (0..40).map(|player| scene.socket(&query(player))).collect();
        for heights in [Some(heights), None] {
            let heights = heights.unwrap_or_else(|| scene.step(1).field("ripples", "height"));
            (0..).zip(&mut sockets).for_each(|(player, socket)| expect_patch(socket, &heights, [3 * player, player, 16, 12]));
        }
        let (heights, socket) = (scene.field("ripples", "height"), &mut sockets[0]);
        for (options, left) in [
            ("region=150,80,16,12&stride=2", [150, 80, 10, 10]),
            ("region=-5,-7,16,12", [0, 0, 11, 5]),
            ("stride=7", [0, 0, 160, 90]),
            ("region=-9,-9,999,999", [0, 0, 160, 90]),
        ] {
            socket.ask(json!({ "type": "stream", "query": format!("layer=ripples&{options}") }));
            expect_patch(socket, &heights, left);
        }
        socket.refused(json!({ "type": "stream", "query": "layer=ripples&region=160,0,4,4" }), &["`region`", "160×90"]);
        let heights = scene.step(1).field("ripples", "height");
        expect_patch(socket, &heights, [0, 0, 160, 90]);
    }

    fn an_export_is_cut_from_a_field_of_any_sort(server: &Server) {
        let scene = server.scene(json!({ "layers": [{ "kind": "terrain", "grid": [700, 600] }] }));
        scene.act("terrain", "erode", json!({ "method": "thermal", "iterations": 2, "talus": 5 }));
        for field in ["height", "wear", "water"] {
            for (region, stride) in [([5, 3, 690, 590], 1), ([33, 20, 50, 31], 4)] {
                let text = region.map(|bound| bound.to_string()).join(",");
                let answer = scene.get(&format!("/layers/terrain/fields/{field}.f32?region={text}&stride={stride}")).ok();
                assert_eq!(answer.header("tarn-region"), text);
                let expected = cut(&scene.field("terrain", field), &json!({ "region": region, "stride": stride }));
                assert!(bytemuck::pod_collect_to_vec::<_, f32>(&answer.body) == expected, "{field} at {text}");
            }
        }
    }
}

#[test]
fn an_exported_region_keeps_its_coordinates() {
    let server = Server::on("cpu");
    let scene = server.scene(json!({ "layers": [{ "kind": "terrain", "grid": [8, 8] }] }));
    let rows =
        (0..8).map(|row| (0..8).map(|column| format!("{} ", 10 * row + column)).collect::<String>() + "\n");
    let map = "ncols 8\nnrows 8\nxllcorner 1000\nyllcorner 5000\ncellsize 10\n".to_owned()
        + &rows.collect::<String>();
    scene.send("PUT /layers/terrain/fields/height.asc", map).ok();
    let text = scene.get("/layers/terrain/fields/height.asc?region=2,1,4,6&stride=2").ok().text();
    let after = |key: &str| {
        text.split_whitespace().skip_while(|word| *word != key).nth(1).unwrap().parse::<f64>().unwrap()
    };
    // The last row's first value is that of cell [2, 5], whose centre is at 1025, 5025.
    assert_eq!([after("cellsize"), after("xllcorner"), after("yllcorner")], [20.0, 1015.0, 5015.0]);
    assert!(text.trim().ends_with("52.0 54.0"), "{text}");
    scene.get("/layers/terrain/fields/height.npy?region=0,0,0,4").refused(422, &["`region`"]);
    scene.get("/layers/terrain/fields/height.npy?stride=0").refused(422, &["`stride`"]);
}

#[test]
fn a_socket_changes_between_any_streams_and_keeps_its_window() {
    let server = Server::new(&["--max-streams", "2"]);
    let scene = server.scene(json!({ "running": true, "preset": "pond", "size": [120, 60] }));
    let mut socket = scene.socket("width=32&format=png");
    for (query, format) in
        [("layer=pond&region=1,1,4,4&format=packed", "packed"), ("layer=pond", "f32"), ("?width=16", "jpeg")]
    {
        assert_eq!(socket.ask(json!({ "type": "stream", "query": query }))["type"], "result");
        (0..3).for_each(|_| assert_eq!(socket.binary().0["format"], format));
    }
    socket.refused(json!({ "type": "stream", "query": "region=1,1,4,4" }), &["`region` does nothing"]);
    socket.ask(json!({ "type": "stream", "query": "layer=pond&region=3,2,1,1&format=u16&window=1" }));
    let (header, _) = socket.binary();
    socket.ask(json!({ "type": "set", "params": { "running": false } }));
    socket.ask(json!({ "type": "step" }));
    socket.send(json!({ "type": "ack" }));
    let (next, _) = socket.binary();
    assert!(next["tick"].as_u64() > header["tick"].as_u64() && next["tick"] == scene.status()["tick"]);
    assert_near(next["min"].as_f64().unwrap(), scene.field("pond", "height").at(3, 2), 1e-9);
}

#[test]
fn on_the_device_a_patch_does_not_make_the_scene_wait() {
    let server = Server::on("gpu");
    server.named("demo").send("DELETE", "").ok();
    let scene = server.scene(json!({ "size": [256, 256], "layers": [{ "kind": "ripples" }] }));
    scene.act("ripples", "drop", json!({ "x": 40, "y": 40 }));
    scene.step(1);
    let waits = server.figure("tarn_gpu_waits_total");
    let mut socket = scene.socket("layer=ripples&region=4,4,32,32");
    assert!(socket.binary().1.iter().any(|&byte| byte != 0));
    assert_eq!(server.figure("tarn_gpu_waits_total"), waits);
}

#[test]
fn the_command_line_exports_a_region() {
    let folder = tempfile::tempdir().unwrap();
    let arguments =
        "export pond --field pond.height=all.f32 --field pond.height=part.f32,region=5,3,4,3,stride=2";
    succeeds(tarn().args(arguments.split(' ')).current_dir(&folder));
    let read = |name| bytemuck::pod_collect_to_vec(&std::fs::read(folder.path().join(name)).unwrap());
    let all = Field { columns: 320, rows: 180, values: read("all.f32") };
    assert!(
        read("part.f32") == cut(&all, &json!({ "region": [5, 3, 4, 3], "stride": 2 })) && all.peak() > 0.0
    );
}
