// Sprites and their shadows, two triangles each. The constants were tuned by eye on `koi` and `boats`.
// include shared/body
// include shared/turns
// include shared/square

struct SpriteParams {
    scene_size: vec2f,
    pixel: f32,
    shadow: f32,
    shadow_distance: f32,
}

struct Corner {
    @builtin(position) position: vec4f,
    // From −1 to 1 over the picture; then its half size, in widths of its soft edge.
    @location(0) local: vec4f,
    // The tile's middle in the atlas, and the way from there to the centre of its last texel.
    @location(1) @interpolate(flat) tile: vec4f,
    @location(2) tint: vec4f,
    // How far the tail swings and the spine curves, the phase of that, and the sheen.
    @location(3) bend: vec4f,
    // A tile's half size over its reach.
    @location(4) @interpolate(flat) stretch: vec2f,
}

// Where shadows fall, as the ripples' sunlight does.
const AWAY_FROM_SUN = vec2f(0.515, 0.857);
// How many pixels tall the ripples draw a height of 1.
const HEIGHT_PIXELS = 18.0;
// Shade is lit by the sky alone, so it loses more red than blue.
const SHADE = vec3f(1.15, 1.0, 0.85);

@group(0) @binding(0) var<uniform> params: SpriteParams;
@group(0) @binding(1) var bodies: texture_2d<f32>;
// Four texels a sprite: its tile, its shadow's, its tint, and its half size with whether it swims.
@group(0) @binding(2) var appearances: texture_2d<f32>;
@group(0) @binding(3) var atlas: texture_2d<f32>;
@group(0) @binding(4) var bilinear: sampler;

fn appearance(sprite: u32, part: u32) -> vec4f {
    return textureLoad(appearances, vec2u(4u * (sprite % BODIES_ACROSS) + part, sprite / BODIES_ACROSS), 0);
}

fn corner(index: u32, is_shadow: bool) -> Corner {
    let sprite = index / 6u;
    let body = body_at(bodies, sprite);
    let shape = appearance(sprite, 3u);
    let half = max(shape.xy, vec2f(1e-6));
    let steep = body.tilt * HEIGHT_PIXELS;
    let tilt = steep * inverseSqrt(1.0 + dot(steep, steep));

    let pace = length(body.velocity) / (2.0 * half.x);
    let swing = shape.z * 0.36 * pace / (pace + 0.22);
    let curve = shape.z * clamp(body.spin / 170.0, -0.55, 0.55);
    let soft = select(params.pixel, max(0.15 * half.x, params.pixel), is_shadow);
    let unit = 2.0 * square(index) - 1.0;
    let local = unit * (1.0 + 0.5 * soft / half + vec2f(0.0, 0.5 * (swing + abs(curve))));

    let turns = body.angle / 360.0 + 0.02 * (tilt.x - tilt.y);
    let heading = vec2f(cos_turns(turns), sin_turns(turns));
    var offset = heading * local.x * half.x + vec2f(-heading.y, heading.x) * local.y * half.y;
    // Tilted, it is seen foreshortened and a little aside, and its shadow wavers further.
    offset -= 0.25 * tilt * dot(tilt, offset) + tilt * select(2.5, -5.0, is_shadow);
    let point = body.place + offset + AWAY_FROM_SUN * params.shadow_distance * f32(is_shadow);
    let uv = point / params.scene_size;

    let sunward = dot(tilt, AWAY_FROM_SUN);
    let light = select(1.0 + 0.3 * sunward, 1.0, is_shadow);
    let sheen = 0.2 * saturate(sunward) * saturate(sunward);
    let tile = appearance(sprite, u32(is_shadow));
    let reach = max(0.5 * (tile.zw - 1.0 / vec2f(textureDimensions(atlas))), vec2f(0.0));
    // One smaller than a pixel fades instead of shrinking.
    let tint = appearance(sprite, 2u) * vec4f(vec3f(light), 1.0) * saturate(2.0 * shape.x / soft) * saturate(2.0 * shape.y / soft);
    return Corner(
        vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0),
        vec4f(local, half / soft),
        vec4f(tile.xy + 0.5 * tile.zw, reach),
        tint,
        vec4f(swing, curve, body.stroke, sheen),
        0.5 * tile.zw,
    );
}

@vertex
fn sprite_corner(@builtin(vertex_index) index: u32) -> Corner {
    return corner(index, false);
}

@vertex
fn shadow_corner(@builtin(vertex_index) index: u32) -> Corner {
    return corner(index, true);
}

fn seen(corner: Corner) -> vec4f {
    // A wave runs from head to tail, and grows on its way. Two parabolas stand in for its sine.
    let aft = 0.5 - 0.5 * corner.local.x;
    let phase = fract(corner.bend.z - 0.8 * aft) - 0.5;
    let sway = corner.bend.x * (0.12 + aft * aft) * phase * (8.0 - 16.0 * abs(phase));
    let at = corner.local.xy - vec2f(0.0, sway + corner.bend.y * 2.0 * (aft - 0.35) * (aft - 0.35));
    let inside = saturate((1.0 - abs(at)) * corner.local.zw + 0.5);
    let texel = corner.tile.xy + clamp(at * corner.stretch, -corner.tile.zw, corner.tile.zw);
    return textureSampleLevel(atlas, bilinear, texel, 0.0) * corner.tint * (inside.x * inside.y);
}

@fragment
fn sprite(corner: Corner) -> @location(0) vec4f {
    let color = seen(corner);
    return vec4f(min(color.rgb + corner.bend.w * (color.a - color.rgb), vec3f(color.a)), color.a);
}

@fragment
fn shadow(corner: Corner) -> @location(0) vec4f {
    return vec4f(saturate(SHADE * (params.shadow * seen(corner).a)), 0.0);
}
