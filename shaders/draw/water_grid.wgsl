// The modes of the water layer that move the vertices of a grid. An instance is a row of cells.
// include draw/water_common

// Radians per scene pixel.
const WAVE_NUMBER = 0.01;
// The eye's distance over the scene's height, for a view of 60° from top to bottom.
const EYE_DISTANCE = 0.8660254;
// In a scene so small that a crest would pass the eye, it stops at this share of the way there.
const NEAREST = 0.95;

struct Vertex {
    @builtin(position) position: vec4f,
    // Where it lies when the grid is at rest.
    @location(0) uv: vec2f,
    @location(1) gain: f32,
}

@vertex
fn waves(@builtin(vertex_index) index: u32, @builtin(instance_index) row: u32) -> Vertex {
    let point = at_rest(index, row);
    let turns = params.turns + WAVE_NUMBER / TAU * point.yx;
    let moved = point + params.amplitude * vec2f(sin_turns(turns.x), sin_turns(turns.y));
    return Vertex(vec4f(to_clip(moved), 0.0, 1.0), point / params.scene_size, 1.0);
}

@vertex
fn waves3d(@builtin(vertex_index) index: u32, @builtin(instance_index) row: u32) -> Vertex {
    let point = at_rest(index, row);
    let turns = params.turns.x + WAVE_NUMBER / TAU * (point.x + point.y);
    let rise = params.amplitude.x * sin_turns(turns) / (EYE_DISTANCE * params.scene_size.y);
    let distance = 1.0 - min(rise, NEAREST);
    let slope = params.amplitude.x * WAVE_NUMBER * cos_turns(turns);
    let gain = max(1.0 + params.shine * ((1.0 + slope) * inverseSqrt(1.0 + 2.0 * slope * slope) - 1.0), 0.0);
    let position = vec4f(to_clip(point), distance - (1.0 - NEAREST) / 2.0, distance);
    return Vertex(position, point / params.scene_size, gain);
}

@fragment
fn sheet(vertex: Vertex) -> @location(0) vec4f {
    let uv = vertex.position.xy / params.frame_size;
    return seen(uv, vertex.uv - uv, vec3f(vertex.gain), 0.0);
}

// A vertex of a row's strip, in scene pixels.
fn at_rest(index: u32, row: u32) -> vec2f {
    let corner = vec2f(f32(index / 2u), f32(row + index % 2u)) - params.margin_cells;
    let inside = clamp(corner, vec2f(0.0), params.cells);
    return inside / params.cells * params.scene_size + (corner - inside) * params.margin_cell_size;
}

fn to_clip(point: vec2f) -> vec2f {
    return (2.0 * point / params.scene_size - 1.0) * vec2f(1.0, -1.0);
}
