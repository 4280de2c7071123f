// Runs a translated shader, and lays its colour over what is below. The other `tarn_` names are in `prelude.glsl`.

// Its twin is in `server/layers/shader/tiles.rs`.
struct tarn_Tile {
    // Scene pixels per frame pixel.
    pixel: vec2f,
    scene_height: f32,
    fuel: i32,
    has_alpha: u32,
    // Whether a pixel whose loops were cut short is marked instead of drawn.
    marks: u32,
    // A few, since a compiler may peel one or two off.
    test_turns: i32,
}

// No premultiplied colour is brighter than its alpha.
const tarn_MARK = vec4f(251.0, 3.0, 247.0, 0.0) / 255.0;

@group(0) @binding(7) var<uniform> tarn_tile: tarn_Tile;
@group(0) @binding(8) var tarn_below: texture_2d<f32>;

@vertex
fn tarn_corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32((index << 2u) & 4u) - 1.0, f32((index << 1u) & 4u) - 1.0, 0.0, 1.0);
}

// Mesa counts the turns of all loops too, and after 65,535 ends each after its first.
fn tarn_driver_ends_loops() -> bool {
    var turns = 0;
    loop {
        turns++;
        if turns >= tarn_tile.test_turns { break; }
    }
    return turns < tarn_tile.test_turns;
}

@fragment
fn tarn_pixel(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let point = position.xy * tarn_tile.pixel;
    tarn_place = vec4f(point.x, tarn_tile.scene_height - point.y, 0.5, 1.0);
    tarn_fuel = tarn_tile.fuel;
    tarn_main();
    var color = vec4f(saturate(tarn_color.rgb), 1.0);
    if tarn_tile.has_alpha == 1u || tarn_is_discarded {
        color = select(color * saturate(tarn_color.a), vec4f(0.0), tarn_is_discarded);
        color += (1.0 - color.a) * textureLoad(tarn_below, vec2i(position.xy), 0);
    }
    if tarn_HAS_LOOPS {
        let is_cut_short = (tarn_fuel < 0 && !tarn_is_discarded) || tarn_driver_ends_loops();
        color = select(color, tarn_MARK, is_cut_short && tarn_tile.marks == 1u);
    }
    return color;
}
