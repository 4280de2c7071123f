// A snow crystal, in four patterns of branches.
// include draw/figures/common

@fragment
fn flake(point: Point) -> @location(0) vec4f {
    let arm = abs(on_spoke(point.at, 6.0));
    // How long the branches are near the middle and near the tip, and how wide the plate is.
    let pattern = by_variant(vec3f(0.4, 0.13, 0.2), vec3f(0.16, 0.26, 0.3), vec3f(0.3, 0.2, 0.1), vec3f(0.1, 0.14, 0.44));
    var outside = to_segment(arm, vec2f(0.0), vec2f(0.92, 0.0)) - 0.044 + 0.024 * arm.x;
    for (var branch = 0; branch < 3; branch++) {
        let root = vec2f(0.36 + 0.18 * f32(branch), 0.0);
        let reach = min(mix(pattern.x, pattern.y, f32(branch) / 2.0), 0.72 * root.x);
        outside = min(outside, to_segment(arm, root, root + reach * vec2f(0.5, 0.866)) - 0.027 + 0.03 * arm.y);
    }
    let plate = dot(arm, vec2f(0.866, 0.5)) - pattern.z;
    let ice = painted(vec4f(0.0), vec3f(0.82, 0.91, 1.0), 0.55 * inside(plate));
    return painted(ice, mix(vec3f(0.86, 0.93, 1.0), vec3f(1.0), saturate(-outside / 0.02)), inside(min(outside, abs(plate) - 0.018)));
}
