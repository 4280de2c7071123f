// Paints the land's colour and light. No data is transparent.
// include draw/terrain_colors
// include shared/land
// include shared/screen

struct PaintParams {
    sun: vec3f,
    shadow_steps: u32,
    low: f32,
    per_relief: f32,
    sea: f32,
    steepness: f32,
    per_cell: f32,
    shrink: f32,
    palette: u32,
    ocean: u32,
}

const DESERT = 1u;
const HILLSHADE = 2u;
const HEIGHT = 3u;
const EROSION = 4u;

@group(0) @binding(0) var<uniform> params: PaintParams;
@group(0) @binding(1) var heights: texture_2d<f32>;
// These three are a single texel of 0 where there is none. `extra` is the flow, or for the
// `erosion` palette the heights at the start.
@group(0) @binding(2) var water: texture_2d<f32>;
@group(0) @binding(3) var extra: texture_2d<f32>;
@group(0) @binding(4) var snow: texture_2d<f32>;
@group(0) @binding(5) var bilinear: sampler;
// The two halves of a `Survey`, for each cell.
@group(0) @binding(6) var shapes: texture_2d<f32>;
@group(0) @binding(7) var covers: texture_2d<f32>;

struct Spot {
    cell: vec2i,
    height: f32,
    // 1, or 0 for no data.
    known: f32,
    // The slope of a drop of 1 from one texel to the next.
    per_drop: f32,
    normal: vec3f,
    // The slope up to the four neighbours, on average: positive in a gully.
    bend: f32,
}

fn value_at(grid: texture_2d<f32>, cell: vec2i) -> f32 {
    return textureLoad(grid, clamp(cell, vec2i(0), vec2i(textureDimensions(grid)) - 1), 0).x;
}

fn rise_to(spot: Spot, offset: vec2i) -> f32 {
    let there = value_at(heights, spot.cell + offset);
    return (select(spot.height, there, is_known(there)) - spot.height) * spot.per_drop;
}

// The rises to the left, right, up and down.
fn rises_at(spot: Spot, reach: i32) -> vec4f {
    return vec4f(rise_to(spot, vec2i(-reach, 0)), rise_to(spot, vec2i(reach, 0)), rise_to(spot, vec2i(0, -reach)), rise_to(spot, vec2i(0, reach)));
}

fn longer_side() -> f32 {
    let size = textureDimensions(heights);
    return f32(max(size.x, size.y));
}

fn spot_at(pixel: Pixel) -> Spot {
    var spot: Spot;
    spot.cell = vec2i(pixel.position.xy);
    let height = textureLoad(heights, spot.cell, 0).x;
    spot.known = f32(is_known(height));
    spot.height = select(params.low, height, is_known(height));
    spot.per_drop = params.steepness * longer_side();
    let rises = clamp(rises_at(spot, 1), vec4f(-1e6), vec4f(1e6));
    spot.normal = normalize(vec3f(rises.xz - rises.yw, 2.0));
    spot.bend = dot(rises, vec4f(0.25));
    return spot;
}

// 0 in the shadow of other land, 1 in full sun, at some height above the ground.
fn sunshine(spot: Spot, above: f32) -> f32 {
    let level = length(params.sun.xy);
    var horizon = -1.0;
    for (var step = 1u; step <= params.shadow_steps; step++) {
        let along = f32(step) / f32(params.shadow_steps);
        let distance = 1.5 + 0.3 * longer_side() * along * along;
        let rise = rise_to(spot, vec2i(round(params.sun.xy / level * distance)));
        horizon = max(horizon, (rise - above * spot.per_drop) / distance);
    }
    return smoothstep(-0.1, 0.1, params.sun.z / level - horizon);
}

// Blends five colours at even steps from 0 to 1.
fn ramp(a: vec3f, b: vec3f, c: vec3f, d: vec3f, e: vec3f, t: f32) -> vec3f {
    let parts = saturate(4.0 * t - vec4f(0.0, 1.0, 2.0, 3.0));
    return a + (b - a) * parts.x + (c - b) * parts.y + (d - c) * parts.z + (e - d) * parts.w;
}

// What the colour of the ground depends on.
struct Ground {
    // 0 to 1 over the dry land.
    altitude: f32,
    // 0 on the level, 1 on a wall.
    steep: f32,
    // Positive in gullies and valleys, negative on ridges.
    hollow: f32,
}

fn green_land(ground: Ground) -> vec3f {
    let belt = ground.altitude - 0.9 * ground.hollow + 0.25 * ground.steep;
    let plants = ramp(vec3f(0.58, 0.63, 0.38), vec3f(0.37, 0.50, 0.30), vec3f(0.43, 0.51, 0.32), vec3f(0.62, 0.59, 0.42), vec3f(0.60, 0.57, 0.52), belt);
    let rock = mix(vec3f(0.63, 0.57, 0.47), vec3f(0.50, 0.49, 0.49), ground.altitude);
    return mix(plants, rock, smoothstep(0.46, 0.66, ground.steep + 0.55 * ground.altitude - 1.2 * ground.hollow));
}

fn desert_land(ground: Ground) -> vec3f {
    let beds = abs(fract(vec2f(13.0, 31.0) * ground.altitude) - 0.5) - 0.25;
    let rock = ramp(vec3f(0.74, 0.60, 0.46), vec3f(0.68, 0.47, 0.36), vec3f(0.77, 0.60, 0.45), vec3f(0.62, 0.42, 0.34), vec3f(0.84, 0.76, 0.64), ground.altitude);
    return mix(vec3f(0.85, 0.76, 0.61), rock + 0.12 * (beds.x + beds.y), smoothstep(0.02, 0.2, ground.steep + 0.2 * ground.altitude - 0.4 * ground.hollow));
}

// Snow lingers in gullies and on the shady side, and slides off cliffs.
fn snow_cover(ground: Ground, facing_sun: f32, fallen: f32) -> f32 {
    let holds = 0.55 * ground.hollow - 0.3 * ground.steep - 0.08 * facing_sun;
    let lasting = smoothstep(0.56, 0.63, ground.altitude + holds) * f32(params.palette != DESERT);
    return max(lasting, saturate(4.0 * fallen) * smoothstep(-0.1, 0.7, fallen + 0.2 * ground.altitude + 2.0 * holds));
}

// All that scenery depends on.
struct Survey {
    // The normal's x and y; and `hollow` and `altitude`, as in `Ground`.
    shape: vec4f,
    // The depths of running water and of the sea, in reliefs; the share of the map drained; and snow.
    cover: vec4f,
}

fn survey(pixel: Pixel, spot: Spot) -> Survey {
    let reach = max(2.0, round(longer_side() / 100.0));
    let valley = dot(rises_at(spot, i32(reach)), vec4f(0.25)) / reach;
    let shore = saturate((params.sea - params.low) * params.per_relief);
    let altitude = saturate(((spot.height - params.low) * params.per_relief - shore) / max(1.0 - shore, 0.01));
    let depths = vec2f(value_at(water, spot.cell), max(params.sea - spot.height, -1.0 / params.per_relief)) * params.per_relief;
    let drained = value_at(extra, spot.cell) * params.per_cell * max(params.shrink, 1.0);
    let fallen = textureSampleLevel(snow, bilinear, pixel.uv, 0.0).x;
    return Survey(vec4f(spot.normal.xy, clamp(0.5 * valley + 0.5 * spot.bend, -0.3, 0.3), altitude), vec4f(depths, drained, fallen));
}

// `sun` is 0 in a cast shadow, else 1.
fn scenery(pixel: Pixel, here: Survey, sun: f32) -> vec4f {
    let normal = vec3f(here.shape.xy, sqrt(saturate(1.0 - dot(here.shape.xy, here.shape.xy))));
    let ground = Ground(here.shape.w, 1.0 - normal.z, here.shape.z);
    let running = here.cover.x;
    let under_sea = here.cover.y;
    let facing_sun = max(dot(normal, params.sun), 0.0);

    var color = select(green_land(ground), desert_land(ground), params.palette == DESERT);
    color = mix(color, vec3f(0.80, 0.76, 0.60), smoothstep(-0.006, 0.0, under_sea));
    color = mix(color, vec3f(0.88, 0.90, 0.94), snow_cover(ground, facing_sun, here.cover.w));
    let direct = sun * facing_sun * (0.55 + 0.5 * facing_sun) / sqrt(params.sun.z);
    let sky = (0.6 + 0.4 * normal.z) * (1.0 - 1.1 * ground.hollow);
    color *= sqrt(vec3f(1.0, 0.88, 0.70) * direct + vec3f(0.17, 0.22, 0.34) * sky * sky);
    color *= 1.0 - 0.1 * smoothstep(0.0, 0.0015, running);

    let depth = max(running, under_sea);
    // Towards an ocean the sea deepens, so that the map has no visible border.
    let inside = min(pixel.uv, 1.0 - pixel.uv);
    let offshore = f32(params.ocean) * (1.0 - smoothstep(0.01, 0.12, min(inside.x, inside.y))) * smoothstep(0.0, 0.01, under_sea);
    // Elevation files often give the whole sea as exactly 0, so the sea is never quite shallow.
    let deep = mix(depth / (depth + 0.03), 1.0, max(offshore, 0.15 * f32(under_sea >= 0.0)));
    let foam = smoothstep(0.05, 0.4, ground.steep) * (1.0 - smoothstep(0.0, 0.4, deep)) * f32(under_sea < 0.0);
    let blue = mix(mix(vec3f(0.38, 0.62, 0.73), DEEP_WATER, deep), vec3f(0.80, 0.90, 0.95), 0.6 * foam);
    let wet = max(smoothstep(0.0012, 0.0038, running), smoothstep(-0.0015, 0.0, under_sea));
    // A river shows from where it drains a thousandth of the map.
    let river = smoothstep(0.03, 0.13, sqrt(here.cover.z));
    let cover = max(wet * (0.78 + 0.22 * smoothstep(0.0, 0.5, deep)), 0.9 * river);
    return vec4f(saturate(mix(color, blue * mix(0.75 + 0.25 * sun, 1.0, offshore), cover)), 1.0);
}

@fragment
fn land(pixel: Pixel) -> @location(0) vec4f {
    let spot = spot_at(pixel);
    return scenery(pixel, survey(pixel, spot), 1.0) * spot.known;
}

@fragment
fn survey_shape(pixel: Pixel) -> @location(0) vec4f {
    return survey(pixel, spot_at(pixel)).shape;
}

@fragment
fn survey_cover(pixel: Pixel) -> @location(0) vec4f {
    return min(survey(pixel, spot_at(pixel)).cover, vec4f(6e4));
}

// Two samples for a texel, where enlarging the grids first takes about forty loads.
@fragment
fn surveyed_land(pixel: Pixel) -> @location(0) vec4f {
    return scenery(pixel, Survey(textureSampleLevel(shapes, bilinear, pixel.uv, 0.0), textureSampleLevel(covers, bilinear, pixel.uv, 0.0)), 1.0);
}

// On Mesa even a loop of no steps doubles the cost, so the map view has an entry point without one.
@fragment
fn shadowed_land(pixel: Pixel) -> @location(0) vec4f {
    let spot = spot_at(pixel);
    return scenery(pixel, survey(pixel, spot), sunshine(spot, max(value_at(water, spot.cell), params.sea - spot.height))) * spot.known;
}

fn erosion_color(change: f32) -> vec3f {
    let amount = abs(change) / (abs(change) + 0.04);
    let dark = vec3f(0.03, 0.03, 0.07);
    let wear = ramp(dark, vec3f(0.27, 0.09, 0.33), vec3f(0.72, 0.22, 0.28), vec3f(0.97, 0.58, 0.18), vec3f(1.0, 0.98, 0.80), amount);
    return select(wear, mix(dark, vec3f(0.45, 0.90, 1.0), sqrt(amount)), change > 0.0);
}

fn flow_color(flow: f32) -> vec3f {
    let amount = 1.25 * log2(max(flow, 1.0)) / max(-log2(params.per_cell), 1.0);
    return ramp(vec3f(0.02, 0.03, 0.08), vec3f(0.05, 0.16, 0.36), vec3f(0.13, 0.48, 0.72), vec3f(0.52, 0.86, 0.93), vec3f(1.0), amount);
}

@fragment
fn data(pixel: Pixel) -> @location(0) vec4f {
    let spot = spot_at(pixel);
    let shade = 0.08 + 0.92 * max(dot(spot.normal, params.sun), 0.0);
    let value = value_at(extra, spot.cell);
    var color = flow_color(value);
    if params.palette == HILLSHADE {
        color = vec3f(shade);
    } else if params.palette == HEIGHT {
        color = vec3f(saturate((spot.height - params.low) * params.per_relief));
    } else if params.palette == EROSION {
        color = erosion_color((spot.height - select(spot.height, value, is_known(value))) * params.per_relief);
    }
    // In 3D the shape would not show without some light.
    let lit = select(1.0, 0.55 + 0.6 * shade, params.shadow_steps > 0u && params.palette != HILLSHADE);
    return vec4f(saturate(color * lit), 1.0) * spot.known;
}
