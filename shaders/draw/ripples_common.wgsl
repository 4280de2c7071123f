// What the passes that draw ripples share.
//
// Lengths are in steps. A step is a scene pixel across the water, or more where cells are large,
// and is squashed as the cells are. Every effect is exactly 0 where the water is flat.
// The constants were tuned by eye on the `pond` and `pool` presets.
// include shared/screen

struct RipplesParams {
    // The scene's size, and a step's, as shares of the grid's.
    scene_in_grid: vec2f,
    step_in_grid: vec2f,
    // How far a slope of 1 shifts the view of the floor, as a share of the scene.
    shift_in_scene: vec2f,
    steps_per_cell: f32,
    reflection: f32,
    glint: f32,
    caustics: f32,
    // No beam of sunlight is squeezed to less than this share of its area.
    narrowest: f32,
}

@group(0) @binding(0) var<uniform> params: RipplesParams;
@group(0) @binding(1) var bilinear: sampler;
// Slope in xy. In z, the change in area of a beam of sunlight on its way to the floor: −1 at a focus.
// In w, the share of the slope that deflects sunlight.
@group(0) @binding(2) var shape: texture_2d<f32>;

fn shape_at(place: vec2f) -> vec4f {
    return textureSampleLevel(shape, bilinear, place, 0.0);
}
