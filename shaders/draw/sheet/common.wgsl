// What the shaders of a thin sheet share. `server/render/height_view.rs` describes the world.

struct SheetParams {
    matrix: mat4x4f,
    // From the lowest tone to the highest, of which `last_color` is the index.
    colors: array<vec4f, 7>,
    eye: vec3f,
    // World units per unit of small height.
    rise: f32,
    light: vec3f,
    // Below 0 if heights are tones already.
    contrast: f32,
    grid: vec2f,
    // In pixels.
    frame: vec2f,
    facets: vec2u,
    // The size of `shape`.
    texels: vec2f,
    // In world units.
    cell_size: f32,
    // Frame pixels per world unit, in the middle of the sheet.
    unit_pixels: f32,
    // Cells from one line to the next.
    wire_cells: f32,
    // 1 through the camera, 0 from above.
    upright: f32,
    last_color: f32,
    // How much the map's slopes catch the light, and its extremes glow.
    emboss: f32,
    glow: f32,
    // 1 if each cell of the map is a square of one colour.
    blocky: f32,
}

@group(0) @binding(0) var<uniform> params: SheetParams;
// Level in world units (from above, how frosted it is instead), its slopes along x and y, and tone from -1 to 1.
@group(0) @binding(1) var shape: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;

fn shape_at(cell: vec2f) -> vec4f {
    return textureSampleLevel(shape, bilinear, (cell + 0.5) / params.grid, 0.0);
}

fn world(cell: vec2f, level: f32) -> vec3f {
    return vec3f((cell + 0.5 - 0.5 * params.grid) * params.cell_size * vec2f(1.0, -1.0), level);
}
