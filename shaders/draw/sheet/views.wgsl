// A thin sheet, in its three views.
//
// On Mesa a small triangle costs as much as three times its pixels, so whatever can be is worked
// out at the corners.
// include draw/sheet/common
// include shared/sheet

struct Point {
    @builtin(position) position: vec4f,
    @location(0) cell: vec2f,
    // What `matte` and `mirror` give.
    @location(1) color: vec4f,
    @location(2) mirror: vec2f,
}

// The corners of the facets, from the first node to the last, and a rim of half a cell around them.
@vertex
fn sheet(@builtin(vertex_index) index: u32) -> Point {
    let corner = sheet_corner(index, params.facets);
    var cell = (vec2f(corner) - 1.0) * (params.grid - 1.0) / vec2f(params.facets);
    cell = select(cell, vec2f(-0.5), corner == vec2u(0u));
    cell = select(cell, params.grid - 0.5, corner == params.facets + 2u);
    let here = shape_at(cell);
    let place = world(cell, here.x * params.upright);
    return Point(params.matrix * vec4f(place, 1.0), cell, matte(here, place), mirror(here, place));
}

fn palette(tone: f32) -> vec4f {
    // Mesa reads an array slowly at an index that differs from pixel to pixel.
    let place = (0.5 + 0.5 * tone) * params.last_color;
    var color = mix(mix(params.colors[0], params.colors[1], saturate(place)), params.colors[2], saturate(place - 1.0));
    if params.last_color > 2.0 {
        color = mix(mix(color, params.colors[3], saturate(place - 2.0)), params.colors[4], saturate(place - 3.0));
        color = mix(mix(color, params.colors[5], saturate(place - 4.0)), params.colors[6], saturate(place - 5.0));
    }
    return color;
}

fn normal(here: vec4f) -> vec3f {
    return normalize(vec3f(-here.yz, 1.0));
}

// 0 at the near side and 1 at the far side.
fn far(place: vec3f) -> f32 {
    return saturate(0.5 - 0.105 * dot(place, params.eye));
}

// The lit colour of a place, without its shine.
fn matte(here: vec4f, place: vec3f) -> vec4f {
    let color = palette(here.w);
    let diffuse = 0.46 + 0.74 * max(dot(normal(here), params.light), 0.0);
    return vec4f(color.rgb * diffuse * (1.1 - 0.4 * far(place)), color.a);
}

// How far a place is tilted from mirroring the light into the eye.
fn mirror(here: vec4f, place: vec3f) -> vec2f {
    return normal(here).xy - normalize(normalize(params.eye - place) + params.light).xy;
}

fn glossy(color: vec4f, mirror: vec2f, cell: vec2f) -> vec4f {
    // Two lobes: a broad sheen and a sharp glint.
    let sheen = 1.0 / (1.0 + 7.0 * dot(mirror, mirror));
    let glint = 1.0 / (1.0 + 40.0 * dot(mirror, mirror));
    let shine = (0.12 * sheen * sheen + 0.5 * glint * glint) * color.a * vec3f(1.0, 0.96, 0.88);
    let pixels_inside = (0.5 * params.grid - abs(cell + 0.5 - 0.5 * params.grid)) / (fwidth(cell) + 1e-6);
    return vec4f(min(color.rgb + shine, vec3f(color.a)), color.a) * saturate(min(pixels_inside.x, pixels_inside.y));
}

// For a sheet with a small facet between each two nodes.
@fragment
fn surface(point: Point) -> @location(0) vec4f {
    return glossy(point.color, point.mirror, point.cell);
}

// For a sheet whose facets are large, or span several nodes.
@fragment
fn textured_surface(point: Point) -> @location(0) vec4f {
    let here = shape_at(point.cell);
    let place = world(point.cell, here.x);
    return glossy(matte(here, place), mirror(here, place), point.cell);
}

@fragment
fn wire(point: Point) -> @location(0) vec4f {
    let lines = point.cell / params.wire_cells;
    let across = dpdx(lines);
    let down = dpdy(lines);
    let per_pixel = sqrt(across * across + down * down) + 1e-6;
    let pixels_away = abs(lines - round(lines)) / per_pixel;
    // Lines that crowd together grow fainter, so that their sum stays the same.
    let half_width = max(params.frame.y / 1000.0, 0.5);
    let ink = saturate(0.5 + half_width - pixels_away * 0.9) * saturate(0.36 / per_pixel);
    let fade = 1.2 - 0.75 * far(world(point.cell, 0.0));
    let color = vec4f(min(1.25 * point.color.rgb, vec3f(point.color.a)), point.color.a);
    return color * saturate((0.1 + 1.15 * max(ink.x, ink.y)) * fade);
}

@fragment
fn map(point: Point) -> @location(0) vec4f {
    let here = shape_at(mix(point.cell, round(point.cell), params.blocky));
    let color = palette(here.w);
    // The greatest heights of both signs glow towards white, and slopes catch a little light.
    let square = here.w * here.w;
    let slope = -dot(here.yz, params.light.xy);
    let lit = color.rgb * (1.0 + params.emboss * slope / (1.0 + abs(slope))) + params.glow * square * square * color.a;
    return mix(vec4f(min(lit, vec3f(color.a)), color.a), vec4f(0.8, 0.92, 1.0, 1.0), here.x);
}
