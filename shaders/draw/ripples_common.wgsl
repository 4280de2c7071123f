// What the passes that draw ripples share.
//
// Lengths are in steps. A step is a scene pixel across the water, or more where cells are large,
// and is squashed as the cells are. Every texture here is 0 where the water is flat, and 0 changes
// nothing. The constants were tuned by eye on the `pond` and `pool` presets.
// include shared/screen

struct RipplesParams {
    // The scene's size, and a step's, as shares of the grid's.
    scene_in_grid: vec2f,
    step_in_grid: vec2f,
    steps_per_cell: f32,
    refraction: f32,
    reflection: f32,
    glint: f32,
    caustics: f32,
}

@group(0) @binding(0) var<uniform> params: RipplesParams;
@group(0) @binding(1) var bilinear: sampler;

// How many steps a slope of 1 shifts the view of the floor.
const REFRACTION_STEPS = 16.0;

// From a point of the surface to the point of the floor that is seen through it, as a share of the grid.
fn refracted(slope: vec2f) -> vec2f {
    return slope * (REFRACTION_STEPS * params.refraction * params.step_in_grid);
}
