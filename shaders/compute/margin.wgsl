// The same substeps as a pass of `wave.wgsl`, for the margin of open edges and the cells of the grid that
// it reaches in that many. It runs after that pass, and replaces what that has left there.
//
// A workgroup loads a tile of 32×32 cells, and stores its middle. Tiles lie in a row along each side.
// include shared/wave
// include shared/margin

const SIDE = 32u;
const STRIPS = SIDE / 4u;

struct Fading {
    keep: array<vec4f, 16>,
    take: array<vec4f, 16>,
}

@group(0) @binding(8) var<uniform> fading: Fading;
@group(0) @binding(9) var<storage> margin: array<MarginCell>;
@group(0) @binding(10) var<storage, read_write> next_margin: array<MarginCell>;

var<workgroup> tile: array<vec4f, SIDE * STRIPS>;

// One cell's three memories along an axis, with their factors. All are 0 where it lies within the grid.
struct Memory {
    value: vec3f,
    keep: vec3f,
    take: vec3f,
}

struct Cell {
    heights: vec2f,
    across: Memory,
    down: Memory,
}

fn memory_of(value: array<f32, 3>, lane: i32, is_beyond: bool) -> Memory {
    let share = f32(is_beyond);
    return Memory(vec3f(value[0], value[1], value[2]), share * fading.keep[lane].xyz, share * fading.take[lane].xyz);
}

// `heights` are those of the nearest cell of the grid.
fn load(at: vec2i, size: vec2i, heights: vec2f) -> Cell {
    let cell = clamp(at, -margin_depths(size), size + margin_depths(size) - 1);
    let is_beyond = vec2u(cell) >= vec2u(size);
    if !any(is_beyond) {
        return Cell(heights, Memory(), Memory());
    }
    let state = margin[margin_index(cell, size)];
    let lanes = margin_lanes(cell, size);
    return Cell(vec2f(state.height, state.previous), memory_of(state.across, lanes.x, is_beyond.x), memory_of(state.down, lanes.y, is_beyond.y));
}

// `middle` is the first cell that the tile stores, and the one past its last.
fn store(at: vec2i, size: vec2i, middle: vec4i, heights: vec2f, cell: Cell) {
    if any(at < middle.xy) || any(at >= middle.zw) {
        return;
    }
    if all(vec2u(at) < vec2u(size)) {
        textureStore(next_heights, at, vec4f(heights.x));
        textureStore(next_previous, at, vec4f(heights.y));
    } else {
        let across = array(cell.across.value.x, cell.across.value.y, cell.across.value.z);
        let down = array(cell.down.value.x, cell.down.value.y, cell.down.value.z);
        next_margin[margin_index(at, size)] = MarginCell(heights.x, heights.y, across, down);
    }
}

// What the memories along an axis add to the bend between these two slopes.
fn remembered(memory: ptr<function, Memory>, slopes: vec2f) -> f32 {
    let of_slopes = fma(slopes, memory.take.xy, memory.value.xy * memory.keep.xy);
    let added = of_slopes.y - of_slopes.x;
    let value = vec3f(of_slopes, fma((slopes.y - slopes.x) + added, memory.take.z, memory.value.z * memory.keep.z));
    memory.value = select(vec3f(0.0), value, abs(value) >= vec3f(FLUSH_BELOW));
    return added + value.z;
}

// `slopes` are the two across and the two down.
fn correction(cell: ptr<function, Cell>, slopes: vec4f) -> f32 {
    var across = cell.across;
    var down = cell.down;
    let added = remembered(&across, slopes.xy) + remembered(&down, slopes.zw);
    cell.across = across;
    cell.down = down;
    return added;
}

// The second index of a workgroup is its side: top, bottom, left or right.
@compute @workgroup_size(SIDE, STRIPS)
fn wave(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let size = vec2i(textureDimensions(heights));
    let lowest = -margin_depths(size);
    let end = size - lowest;
    let stored = i32(SIDE - 2u * depth);
    let along = select(vec2i(0, 1), vec2i(1, 0), workgroup.y < 2u);
    let offset = along * i32(workgroup.x) * stored;
    if any(lowest + offset >= end) {
        return;
    }
    let last_tile = max(end - stored, lowest);
    let least = min(lowest + offset + along.yx * i32(workgroup.y & 1u) * (end - lowest), last_tile);
    let first = least - i32(depth) + vec2i(thread.xy * vec2u(1u, 4u));
    let rows = first.y + vec4i(0, 1, 2, 3);

    var quad = quad_at(clamp(first.x, 0, size.x - 1), clamp(rows, vec4i(0), vec4i(size.y - 1)));
    var a = load(first, size, vec2f(quad.height.x, quad.before.x));
    var b = load(first + vec2i(0, 1), size, vec2f(quad.height.y, quad.before.y));
    var c = load(first + vec2i(0, 2), size, vec2f(quad.height.z, quad.before.z));
    var d = load(first + vec2i(0, 3), size, vec2f(quad.height.w, quad.before.w));
    quad.height = vec4f(a.heights.x, b.heights.x, c.heights.x, d.heights.x);
    quad.before = vec4f(a.heights.y, b.heights.y, c.heights.y, d.heights.y);

    // At the outer wall, and at the tile's edge where cells spoil anyway, a cell is its own neighbour.
    let own = thread.y * SIDE + thread.x;
    let to_left = own - u32(thread.x > 0u && first.x > lowest.x);
    let to_right = own + u32(thread.x < SIDE - 1u && first.x < end.x - 1);
    let over = select(own, own - SIDE, thread.y > 0u);
    let under = select(own, own + SIDE, thread.y < STRIPS - 1u);
    for (var substep = 0u; substep < depth; substep++) {
        let here = quad.height;
        tile[own] = here;
        workgroupBarrier();
        let left = tile[to_left];
        let right = tile[to_right];
        let above = select(here, vec4f(tile[over].w, here.xyz), rows > vec4i(lowest.y));
        let below = select(here, vec4f(here.yzw, tile[under].x), rows < vec4i(end.y - 1));
        let slopes = transpose(mat4x4f(here - left, right - here, here - above, below - here));
        let added = vec4f(correction(&a, slopes[0]), correction(&b, slopes[1]), correction(&c, slopes[2]), correction(&d, slopes[3]));
        move_on(&quad, bend_of(here, left + right, above, below) + added);
        workgroupBarrier();
    }

    let middle = vec4i(least, min(least + stored, end));
    store(first, size, middle, vec2f(quad.height.x, quad.before.x), a);
    store(first + vec2i(0, 1), size, middle, vec2f(quad.height.y, quad.before.y), b);
    store(first + vec2i(0, 2), size, middle, vec2f(quad.height.z, quad.before.z), c);
    store(first + vec2i(0, 3), size, middle, vec2f(quad.height.w, quad.before.w), d);
}
