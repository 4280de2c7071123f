// Several substeps of the wave kernel in one pass over memory.
//
// A workgroup loads a tile of 64×64 cells. Each thread keeps 16 cells of a column in registers, as four
// quads, and shares only their heights. Every substep spoils one more ring of cells around the tile's
// edge, so tiles overlap by `depth` and store their middles.
//
// Beyond the grid lie its own cells, wrapped or mirrored as the edges ask, and they move as those do.
// So every cell takes the same steps wherever the tiles fall, and no bit depends on `depth`. Open edges
// count as free here, and `margin.wgsl` then puts the cells near them right.
// include shared/wave

const SIDE = 64u;
const QUADS = 4u;
const STRIPS = SIDE / (4u * QUADS);

var<workgroup> tile: array<vec4f, SIDE * STRIPS * QUADS>;

// The cells that stand in for some along an axis of `count`, which may be beyond its ends.
fn folded(at: vec4i, count: i32) -> vec4i {
    // A free edge is a mirror just outside the last cell.
    let period = select(2 * count, count, EDGES == WRAP);
    let turn = vec4i(vec4u(at + i32(SIDE) * period) % u32(period));
    return select(turn, period - turn - 1, turn >= vec4i(count));
}

fn load(first: vec2i, size: vec2i) -> Quad {
    var column = first.x;
    var rows = first.y + vec4i(0, 1, 2, 3);
    let is_within = vec4u(rows) < vec4u(select(0u, u32(size.y), u32(column) < u32(size.x)));
    if any(first < vec2i(0)) || any(first + vec2i(0, 3) >= size) {
        column = folded(vec4i(column), size.x).x;
        rows = folded(rows, size.y);
    }
    var quad = quad_at(column, rows);
    if EDGES == FIXED {
        quad.height = select(vec4f(0.0), quad.height, is_within);
        quad.pull = select(vec4f(-1.0), quad.pull, is_within);
    }
    return quad;
}

fn advance(quad: ptr<function, Quad>, across: vec4f, above: f32, below: f32) {
    let height = quad.height;
    move_on(quad, bend_of(height, across, vec4f(above, height.xyz), vec4f(height.yzw, below)));
}

// `middle` is the first cell that the tile stores, and the one past its last.
fn store_cell(cell: vec2i, middle: vec4i, height: f32, before: f32) {
    if all(cell >= middle.xy) && all(cell < middle.zw) {
        textureStore(next_heights, cell, vec4f(height));
        textureStore(next_previous, cell, vec4f(before));
    }
}

fn store(first: vec2i, middle: vec4i, quad: Quad) {
    store_cell(first, middle, quad.height.x, quad.before.x);
    store_cell(first + vec2i(0, 1), middle, quad.height.y, quad.before.y);
    store_cell(first + vec2i(0, 2), middle, quad.height.z, quad.before.z);
    store_cell(first + vec2i(0, 3), middle, quad.height.w, quad.before.w);
}

// The quads have names rather than indices, which keeps them in registers.
@compute @workgroup_size(SIDE, STRIPS)
fn wave(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let size = vec2i(textureDimensions(heights));
    let stored = i32(SIDE - 2u * depth);
    let least = vec2i(workgroup.xy) * stored;
    let first = least - i32(depth) + vec2i(thread.xy * vec2u(1u, 4u * QUADS));
    var top = load(first, size);
    var upper = load(first + vec2i(0, 4), size);
    var lower = load(first + vec2i(0, 8), size);
    var bottom = load(first + vec2i(0, 12), size);

    // At the tile's edge, where cells spoil anyway, a thread is its own neighbour.
    let own = thread.y * QUADS * SIDE + thread.x;
    let left = own - u32(thread.x > 0u);
    let right = own + u32(thread.x < SIDE - 1u);
    let over = select(own, own - SIDE, thread.y > 0u);
    let under = select(own, own + QUADS * SIDE, thread.y < STRIPS - 1u);
    for (var substep = 0u; substep < depth; substep++) {
        tile[own] = top.height;
        tile[own + SIDE] = upper.height;
        tile[own + 2u * SIDE] = lower.height;
        tile[own + 3u * SIDE] = bottom.height;
        workgroupBarrier();
        advance(&top, tile[left] + tile[right], tile[over].w, upper.height.x);
        advance(&upper, tile[left + SIDE] + tile[right + SIDE], top.before.w, lower.height.x);
        advance(&lower, tile[left + 2u * SIDE] + tile[right + 2u * SIDE], upper.before.w, bottom.height.x);
        advance(&bottom, tile[left + 3u * SIDE] + tile[right + 3u * SIDE], lower.before.w, tile[under].x);
        workgroupBarrier();
    }

    let middle = vec4i(least, min(least + stored, size));
    store(first, middle, top);
    store(first + vec2i(0, 4), middle, upper);
    store(first + vec2i(0, 8), middle, lower);
    store(first + vec2i(0, 12), middle, bottom);
}
