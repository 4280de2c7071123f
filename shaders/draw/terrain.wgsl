// Shows the painted land: flat as a map, or draped over a mesh on a block of rock.
// include draw/terrain_colors
// include shared/land
// include shared/sheet
// include shared/square

struct ViewParams {
    matrix: mat4x4f,
    origin: vec2f,
    extent: vec2f,
    reach: vec2f,
    quads: vec2u,
    middle: f32,
    lift: f32,
    sea: f32,
    floor: f32,
}

@group(0) @binding(0) var<uniform> params: ViewParams;
@group(0) @binding(1) var painting: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;
// A texel for each node of the mesh. `water` is a single texel where there is none.
@group(0) @binding(3) var heights: texture_2d<f32>;
@group(0) @binding(4) var water: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

struct Node {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    // How far down the side of the block, 0 on top; and how hazy.
    @location(1) side_haze: vec2f,
    // −1 to 1 over the layer's area, once divided by z.
    @location(2) within: vec3f,
}

// From clip space over the layer's area to that over the scene.
fn placed(clip: vec4f) -> vec4f {
    let centre = (2.0 * params.origin + params.extent - 1.0) * vec2f(1.0, -1.0);
    return vec4f(clip.xy * params.extent + centre * clip.w, clip.zw);
}

fn haze_at(distance: f32) -> f32 {
    let beyond = max(distance - 3.0, 0.0);
    return beyond * beyond / (beyond * beyond + 14.0);
}

@vertex
fn map_corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = square(index);
    return Corner(placed(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0)), uv);
}

@fragment
fn map(corner: Corner) -> @location(0) vec4f {
    return textureSampleLevel(painting, bilinear, corner.uv, 0.0);
}

// The ocean reaches past the camera's far plane, and needs no depth: the land is drawn over it.
@vertex
fn ocean_corner(@builtin(vertex_index) index: u32) -> Node {
    let clip = params.matrix * vec4f((2.0 * square(index) - 1.0) * 40.0, params.floor, 1.0);
    return Node(placed(vec4f(clip.xy, clip.w - 0.1, clip.w)), vec2f(0.0), vec2f(0.0), clip.xyw);
}

@fragment
fn ocean(node: Node) -> @location(0) vec4f {
    let cover = (1.0 - smoothstep(6.0, 20.0, node.within.z)) * f32(all(abs(node.within.xy) <= node.within.zz));
    return vec4f(mix(DEEP_WATER, HAZE, haze_at(node.within.z)), 1.0) * cover;
}

// The outer ring of nodes lies under the edge of the land, on the floor.
@vertex
fn node(@builtin(vertex_index) index: u32) -> Node {
    let ringed = sheet_corner(index, params.quads);
    let at = clamp(ringed, vec2u(1u), params.quads + 1u) - 1u;
    let height = textureLoad(heights, at, 0).x;
    let depth = textureLoad(water, min(at, textureDimensions(water) - 1u), 0).x;
    let is_side = any(ringed != at + 1u) || !is_known(height);
    let top = (max(select(params.middle, height + depth, is_known(height)), params.sea) - params.middle) * params.lift;
    let uv = vec2f(at) / vec2f(params.quads);
    let world = vec3f((2.0 * uv - 1.0) * params.reach, select(top, min(params.floor, top), is_side));
    let clip = params.matrix * vec4f(world, 1.0);
    // The sides that face east and west are a little lighter, so that the corners show.
    let side = f32(is_side) * select(1.0, 0.6, ringed.x != at.x + 1u);
    return Node(placed(clip), uv, vec2f(side, haze_at(clip.w)), clip.xyw);
}

fn clothed(node: Node, paint: vec3f) -> vec4f {
    let rock = mix(vec3f(0.36, 0.30, 0.25), vec3f(0.11, 0.10, 0.10), node.side_haze.x);
    return vec4f(mix(select(paint, rock, node.side_haze.x > 1e-4), HAZE, node.side_haze.y), 1.0);
}

@fragment
fn surface(node: Node) -> @location(0) vec4f {
    return clothed(node, textureSampleLevel(painting, bilinear, node.uv, 0.0).rgb);
}

@fragment
fn cut_surface(node: Node) -> @location(0) vec4f {
    let paint = textureSampleLevel(painting, bilinear, node.uv, 0.0);
    if paint.a < 0.5 || any(abs(node.within.xy) > node.within.zz) {
        discard;
    }
    return clothed(node, paint.rgb / paint.a);
}
