// Marks effects: walls as bars, damping as a hatched mat, sources as glowing beads and weights as steel balls.
// include draw/sheet/common
// include shared/square

// In world units.
const WALL_HEIGHT = 0.055;
const STRIPE = 0.025;
const BEAD_RADIUS = 0.024;
// A bead's square is this many radii from its middle to its side, to hold the glow.
const HALO = 2.2;

struct WallPoint {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

// Four sides, then the top. `cells` are the first and the last.
@vertex
fn wall_corner(@builtin(vertex_index) index: u32, @location(0) cells: vec4f) -> WallPoint {
    let face = index / 6u;
    let corner = square(index % 6u);
    let side = f32(face & 1u);
    var unit = vec3f(corner, 1.0);
    var normal = vec3f(0.0, 0.0, 1.0);
    if face < 2u {
        unit = vec3f(side, corner);
        normal = vec3f(2.0 * side - 1.0, 0.0, 0.0);
    } else if face < 4u {
        unit = vec3f(corner.x, side, corner.y);
        normal = vec3f(0.0, 1.0 - 2.0 * side, 0.0);
    }
    // However fine the grid, a wall is two pixels thick.
    let half = max(0.5 * (cells.zw - cells.xy + 1.0), vec2f(1.0 / (params.unit_pixels * params.cell_size)));
    let middle = 0.5 * (cells.xy + cells.zw);
    let level = shape_at(middle).x + mix(-0.3, 1.0, unit.z) * WALL_HEIGHT;
    let place = world(middle + (2.0 * unit.xy - 1.0) * half, level * params.upright);
    let light = (0.6 + 0.45 * dot(normal, params.light)) * mix(0.72, 1.0, unit.z);
    return WallPoint(params.matrix * vec4f(place, 1.0), vec3f(0.93, 0.92, 0.9) * light);
}

@fragment
fn wall(point: WallPoint) -> @location(0) vec4f {
    return vec4f(point.color, 1.0);
}

struct DamperPoint {
    @builtin(position) position: vec4f,
    // Across the hatching, in stripes.
    @location(0) stripe: f32,
}

@vertex
fn damper_corner(@builtin(vertex_index) index: u32, @location(0) cells: vec4f) -> DamperPoint {
    let cell = mix(cells.xy - 0.5, cells.zw + 0.5, square(index));
    let place = world(cell, 0.6 * WALL_HEIGHT * params.upright);
    return DamperPoint(params.matrix * vec4f(place, 1.0), (place.x - place.y) / STRIPE);
}

// The waves show through it, as they fade.
@fragment
fn damper(point: DamperPoint) -> @location(0) vec4f {
    let ink = saturate(0.5 + (0.12 - abs(fract(point.stripe) - 0.5)) / fwidth(point.stripe));
    return mix(vec4f(0.1, 0.11, 0.13, 0.35), vec4f(0.33, 0.35, 0.39, 0.7), ink);
}

struct BeadPoint {
    @builtin(position) position: vec4f,
    // In radii from the middle, with y up.
    @location(0) offset: vec2f,
    @location(1) weighs: f32,
}

// `mark` is a cell, a size, and 1 for a weight.
@vertex
fn bead_corner(@builtin(vertex_index) index: u32, @location(0) mark: vec4f) -> BeadPoint {
    let radius = BEAD_RADIUS * mark.z * (1.0 + 0.7 * mark.w) * mix(0.62, 1.0, params.upright);
    // A weight rests on the sheet, and a source is threaded on it.
    let place = world(mark.xy, (shape_at(mark.xy).x + mix(0.3, 0.8, mark.w) * radius) * params.upright);
    let middle = params.matrix * vec4f(place, 1.0);
    let offset = (2.0 * square(index) - 1.0) * HALO;
    let pixels = max(radius * params.unit_pixels * params.matrix[3].w / middle.w, 1.5);
    // Its depth is that of its front, so that the sheet around it does not cut it.
    let front = params.matrix * vec4f(place + 2.0 * radius * normalize(params.eye - place), 1.0);
    let position = middle.xy / middle.w + offset * pixels * 2.0 / params.frame;
    return BeadPoint(vec4f(position, front.z / front.w, 1.0), offset, mark.w);
}

@fragment
fn bead(point: BeadPoint) -> @location(0) vec4f {
    return ball(point);
}

// What shows of a bead through the sheet, so that a source is not lost in its own trough.
@fragment
fn hidden_bead(point: BeadPoint) -> @location(0) vec4f {
    return 0.25 * ball(point);
}

fn ball(point: BeadPoint) -> vec4f {
    let radii = length(point.offset);
    let inside = saturate(0.5 + (1.0 - radii) / fwidth(point.offset.x));
    let normal = vec3f(point.offset, sqrt(saturate(1.0 - radii * radii)));
    let lit = saturate(dot(normal, vec3f(-0.45, 0.55, 0.7)));
    let spot = pow(lit + 1e-6, 24.0);
    let source = mix(vec3f(0.95, 0.3, 0.12), vec3f(1.0, 0.86, 0.5), lit * lit) + 0.6 * spot;
    let steel = mix(vec3f(0.16, 0.17, 0.22), vec3f(0.78, 0.8, 0.86), lit * lit) + 0.7 * spot;
    let fade = saturate((HALO - radii) / (HALO - 1.0));
    let glow = mix(vec4f(1.0, 0.6, 0.25, 1.0) * 0.45, vec4f(0.0, 0.0, 0.0, 0.25), point.weighs) * fade * fade;
    // On the map's strong colours, a shadow sets a bead off better.
    let halo = mix(vec4f(0.0, 0.0, 0.0, 0.85 * fade), glow, params.upright);
    return mix(halo, vec4f(saturate(mix(source, steel, point.weighs)), 1.0), inside);
}
