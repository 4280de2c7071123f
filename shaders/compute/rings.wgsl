// Stamps a ring on a surface for each raindrop and a dent for each hull, a workgroup to each. `server/compute/kernels/stamp.rs`
// gives the formula, and `rings` in `server/compute/cpu/landing.rs` is the native twin.
// include shared/hash
// include shared/particle
// include shared/sums

struct RingParams {
    cell: vec2f,
    radius: f32,
    depth: f32,
}

// The cells that a drop can touch, and its shape there.
struct Ring {
    origin: vec2u,
    extent: vec2u,
    centre: vec2f,
    reach: f32,
    depth: f32,
    pond: f32,
    has_rim: bool,
}

const LARGEST_RING = 8.0;
// Enough that the largest ring on the finest grid stays within Mesa's limit on loops.
const THREADS = 128u;

@group(0) @binding(0) var<uniform> params: RingParams;
@group(0) @binding(1) var heights: texture_storage_2d<r32float, read_write>;
@group(0) @binding(2) var previous: texture_storage_2d<r32float, read_write>;
// The number of each cell's pond, negative on land; one texel if it is the same everywhere.
@group(0) @binding(3) var ponds: texture_2d<f32>;

// Each thread's share of the volumes of the dent and of the rim.
var<workgroup> volumes: array<vec2f, THREADS>;

fn pond_of(cell: vec2u) -> f32 {
    return textureLoad(ponds, min(cell, textureDimensions(ponds) - 1u), 0).x;
}

// It has no cells if this is neither a drop nor a hull, or is on land.
fn ring_of(drop: Landing) -> Ring {
    let size = vec2f(textureDimensions(heights));
    let scale = min(pow(abs(drop.mass), 1.0 / 3.0), LARGEST_RING) * (0.8 + 0.4 * unit(hash(bitcast<u32>(drop.mark))));
    let centre = vec2f(drop.x, drop.y) / params.cell - 0.5;
    let is_hull = drop.state == HULL;
    let reach = select(2.0 * max(params.radius * scale, 2.0), drop.mark, is_hull);
    let origin = clamp(ceil(centre - reach), vec2f(0.0), size);
    let end = clamp(floor(centre + reach) + 1.0, origin, size);
    let pond = pond_of(vec2u(clamp(floor(centre + 0.5), vec2f(0.0), size - 1.0)));
    let extent = select(vec2u(0u), vec2u(end - origin), (drop.state == RAIN || is_hull) && pond >= 0.0);
    let depth = select(params.depth * scale * scale, drop.mass, is_hull);
    return Ring(vec2u(origin), extent, centre - origin, reach, depth, pond, !is_hull);
}

fn cell_of(ring: Ring, index: u32) -> vec2u {
    return ring.origin + vec2u(index % ring.extent.x, index / ring.extent.x);
}

// `(1 − q)⁴` and `q`, or 0 where the ring does not touch the cell.
fn shape_at(ring: Ring, cell: vec2u) -> vec2f {
    let offset = vec2f(cell - ring.origin) - ring.centre;
    let q = dot(offset, offset) / (ring.reach * ring.reach);
    let square = (1.0 - q) * (1.0 - q);
    return select(vec2f(0.0), vec2f(square * square, q), q < 1.0 && pond_of(cell) == ring.pond);
}

@compute @workgroup_size(THREADS)
fn add_up(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let ring = ring_of(landing_of(workgroup));
    let cells = ring.extent.x * ring.extent.y;
    var own = vec2f(0.0);
    for (var index = thread; index < cells; index += THREADS) {
        let shape = shape_at(ring, cell_of(ring, index));
        own += shape.x * vec2f(1.0, shape.y);
    }
    volumes[thread] = own;
    workgroupBarrier();
    var volume = vec2f(0.0);
    for (var other = 0u; other < min(cells, THREADS); other++) {
        volume += volumes[other];
    }
    for (var index = thread; index < cells && volume.y > 1e-9; index += THREADS) {
        let cell = cell_of(ring, index);
        let shape = shape_at(ring, cell);
        if shape.x > 0.0 {
            let rise = ring.depth * shape.x * (f32(ring.has_rim) * volume.x / volume.y * shape.y - 1.0);
            add_to_sum(cell.y * textureDimensions(heights).x + cell.x, rise);
        }
    }
}

@compute @workgroup_size(THREADS)
fn hand_over(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
    let ring = ring_of(landing_of(workgroup));
    for (var index = thread; index < ring.extent.x * ring.extent.y; index += THREADS) {
        let cell = cell_of(ring, index);
        let rise = take_sum(cell.y * textureDimensions(heights).x + cell.x);
        if rise != 0.0 {
            textureStore(heights, cell, textureLoad(heights, cell) + rise);
            textureStore(previous, cell, textureLoad(previous, cell) + rise);
        }
    }
}
