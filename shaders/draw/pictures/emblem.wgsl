// Tarn's emblem, white over nothing: two peaks and their water, in a ring.
// include draw/pictures/common

const STROKE = 0.045;

@fragment
fn emblem(pixel: Pixel) -> @location(0) vec4f {
    let radius = min(area.x, area.y) / 2.0;
    let at = centred(pixel) / radius;
    var away = abs(length(at) - 0.9);
    away = min(away, from_line(at, vec2f(-0.6, 0.14), vec2f(-0.16, -0.5)));
    away = min(away, from_line(at, vec2f(-0.16, -0.5), vec2f(0.12, -0.09)));
    away = min(away, from_line(at, vec2f(0.12, -0.09), vec2f(0.28, -0.3)));
    away = min(away, from_line(at, vec2f(0.28, -0.3), vec2f(0.6, 0.14)));
    away = min(away, from_line(at, vec2f(-0.6, 0.14), vec2f(0.6, 0.14)));
    away = min(away, from_line(at, vec2f(-0.38, 0.36), vec2f(0.38, 0.36)));
    away = min(away, from_line(at, vec2f(-0.16, 0.58), vec2f(0.16, 0.58)));
    return vec4f(saturate((STROKE - away) * radius / pixel_width(pixel) + 0.5));
}

fn from_line(at: vec2f, start: vec2f, end: vec2f) -> f32 {
    let along = end - start;
    return distance(at, start + along * saturate(dot(at - start, along) / dot(along, along)));
}
