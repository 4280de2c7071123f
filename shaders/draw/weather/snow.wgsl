// Settled snow, from its field alone: thin snow speckles the ground, and deep snow stands up from it.
// include draw/weather/common
// include shared/particle

// The tallest drift, in cells.
const TALLEST = 10;
// The depth that is drawn half that tall. Snow packs as it deepens, so it never outgrows the scene.
const HALF_TALL_DEPTH = 7.0;

fn depth_at(cell: vec2i) -> f32 {
    let size = vec2i(textureDimensions(source));
    return textureLoad(source, clamp(cell, vec2i(0), size - 1), 0).x;
}

// For each cell: how much of the ground is hidden, how tall the snow stands, and how it is lit.
@fragment
fn relief(pixel: Pixel) -> @location(0) vec4f {
    let cell = vec2i(pixel.position.xy);
    var mean = 0.0;
    var slope = vec2f(0.0);
    for (var row = -1; row <= 1; row++) {
        for (var column = -2; column <= 2; column++) {
            let share = depth_at(cell + vec2i(column, row)) * f32((4 - abs(column)) * (3 - 2 * abs(row))) / 70.0;
            mean += share;
            slope += share * vec2f(vec2i(column, row));
        }
    }
    // Wind heaps it into long, wandering dunes, which are lit from behind and above.
    let point = pixel.position.xy * SNOW_CELL;
    let wander = noise(point / vec2f(3400.0, 1700.0)).a;
    let patches = noise(point / vec2f(900.0, 260.0));
    let dune = point.y / 80.0 + point.x / 520.0 + 3.0 * wander;
    let depth = mean * (0.3 + 1.4 * patches.a + 0.25 * swing(dune));
    let tall = depth / (depth + HALF_TALL_DEPTH) * (0.62 + 0.2 * swing(dune) + 0.3 * (patches.a - 0.5));
    let hidden = 1.0 - exp(-0.8 * depth);
    let lumps = dot(slope, vec2f(0.5, 0.3)) / (mean + 1.0);
    let shape = 0.3 * swing(dune + 0.2) + 0.3 * (patches.g - 0.5);
    let light = 0.7 + shape * depth / (depth + 2.5) + 0.12 * clamp(lumps, -0.7, 0.7);
    return vec4f(hidden, sqrt(tall), light, 0.0);
}

// Stands each cell's snow up, nearer rows in front: the light, and how much of the pixel is snow.
@fragment
fn drifts(pixel: Pixel) -> @location(0) vec4f {
    let cell = vec2i(pixel.position.xy);
    let rows = min(TALLEST + 1, i32(textureDimensions(source).y) - cell.y);
    var seen = vec2f(0.0);
    for (var nearer = 0; nearer < rows; nearer++) {
        let snow = textureLoad(source, cell + vec2i(0, nearer), 0);
        let under_top = snow.g * snow.g * f32(TALLEST) + 1.0 - f32(nearer);
        let share = snow.r * saturate(under_top);
        seen = mix(seen, vec2f(snow.b - 0.05 * (under_top - 1.0), 1.0), share);
    }
    return vec4f(seen.x, 0.0, 0.0, seen.y);
}

@fragment
fn cover(pixel: Pixel) -> @location(0) vec4f {
    let point = pixel.uv * params.scene_size;
    let seen = textureSampleLevel(source, bilinear, point / (SNOW_CELL * vec2f(textureDimensions(source))), 0.0);
    let grain = textureLoad(billows, vec2u(point * vec2f(0.5, 1.0)) & vec2u(255u), 0).b - 0.5;
    // Thin snow lies in specks, which close up as it deepens.
    let specks = saturate(4.0 * (1.2 * seen.a - 0.9 * (grain + 0.5)));
    let alpha = mix(saturate(1.1 * seen.a), specks, 0.45);
    let light = saturate(seen.r / max(seen.a, 0.01) + 0.06 * grain);
    return vec4f(mix(vec3f(0.62, 0.7, 0.86), vec3f(1.0), light * (1.4 - 0.4 * light)), 1.0) * alpha * params.tint;
}
