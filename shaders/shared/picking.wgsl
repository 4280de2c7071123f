// Finds the cell of solid land that is seen at a scene pixel. `server/render/height_view.rs` is the twin.
// include shared/land

struct Picking {
    eye: vec3f,
    // The length of a step along a ray; 0 from straight above.
    stride: f32,
    // A ray is `right` and `up` by its place in the frame, plus `forward`.
    right: vec3f,
    middle: f32,
    up: vec3f,
    lift: f32,
    forward: vec3f,
    sea: f32,
    origin: vec2f,
    extent: vec2f,
    reach: vec2f,
    floor: f32,
}

const FARTHEST = 12.0;
const MISSED = vec2i(-1);

fn pick(view: Picking, heights: texture_2d<f32>, pixel: vec2f) -> vec2i {
    let within = pixel - view.origin;
    let grid = vec2f(textureDimensions(heights));
    if any(within < vec2f(0.0)) || any(within > view.extent) {
        return MISSED;
    }
    if view.stride == 0.0 {
        return vec2i(min(within * grid / view.extent, grid - 1.0));
    }
    let place = 2.0 * within / view.extent - 1.0;
    let ray = normalize(view.right * place.x - view.up * place.y + view.forward);
    let flat = select(ray.xy, vec2f(1e-20), abs(ray.xy) < vec2f(1e-20));
    let one = (-view.reach - view.eye.xy) / flat;
    let other = (view.reach - view.eye.xy) / flat;
    let enters = max(max(min(one.x, other.x), min(one.y, other.y)), 0.0);
    let leaves = min(min(max(one.x, other.x), max(one.y, other.y)), FARTHEST);
    for (var step = 0.0; step < (leaves - enters) / view.stride; step += 1.0) {
        let at = view.eye + ray * (enters + (step + 0.5) * view.stride);
        let cell = vec2i(clamp((at.xy / view.reach + 1.0) / 2.0 * grid, vec2f(0.0), grid - 1.0));
        let height = textureLoad(heights, cell, 0).x;
        if is_known(height) && (max(height, view.sea) - view.middle) * view.lift >= at.z {
            return select(MISSED, cell, step > 0.0 || at.z > view.floor);
        }
    }
    return MISSED;
}
