// Lands drops in the water of a terrain, or flakes in its snow cover, and thaws that.
// `server/compute/cpu/landing.rs` is the native twin.
// include shared/particle
// include shared/picking
// include shared/sums

struct ShowerParams {
    state: f32,
    depth_per_mass: f32,
    deepest: f32,
}

// Masses are summed in this unit, in which a whole swarm of the heaviest still fits.
const MASS_UNIT = 1024.0;
const THINNEST_COVER = 0.002;

@group(0) @binding(0) var<uniform> params: ShowerParams;
@group(0) @binding(1) var<uniform> view: Picking;
@group(0) @binding(2) var<uniform> kept: f32;
@group(0) @binding(3) var ground: texture_2d<f32>;
@group(0) @binding(4) var depths: texture_storage_2d<r32float, read_write>;

fn touch(cell: vec2i, mass: f32, hands_over: bool) {
    let index = u32(cell.y) * textureDimensions(depths).x + u32(cell.x);
    if !hands_over {
        add_to_sum(index, mass / MASS_UNIT);
        return;
    }
    let landed = take_sum(index) * MASS_UNIT;
    if landed != 0.0 {
        let depth = textureLoad(depths, cell).x + landed * params.depth_per_mass;
        textureStore(depths, cell, vec4f(min(depth, params.deepest)));
    }
}

fn land(landing: Landing, hands_over: bool) {
    if landing.state != params.state {
        return;
    }
    let cell = pick(view, ground, vec2f(landing.x, landing.y));
    if cell.x < 0 {
        return;
    }
    if landing.state == RAIN {
        if is_known(textureLoad(ground, cell, 0).x) {
            touch(cell, landing.mass, hands_over);
        }
        return;
    }
    let size = vec2i(textureDimensions(depths));
    let middle = vec2i((vec2f(cell) + 0.5) / vec2f(textureDimensions(ground)) * vec2f(size));
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2i(tap % 3, tap / 3) - 1;
        let share = select(vec2f(0.25), vec2f(0.5), offset == vec2i(0));
        touch(clamp(middle + offset, vec2i(0), size - 1), landing.mass * share.x * share.y, hands_over);
    }
}

@compute @workgroup_size(1)
fn add_up(@builtin(workgroup_id) workgroup: vec3u) {
    land(landing_of(workgroup), false);
}

@compute @workgroup_size(1)
fn hand_over(@builtin(workgroup_id) workgroup: vec3u) {
    land(landing_of(workgroup), true);
}

@compute @workgroup_size(8, 8)
fn thaw(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(depths)) {
        let depth = textureLoad(depths, id.xy).x;
        textureStore(depths, id.xy, vec4f(select(depth * kept, 0.0, depth < THINNEST_COVER)));
    }
}
