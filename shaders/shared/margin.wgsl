// The margin of open edges. `server/compute/kernels/margin.rs` describes it.

const MARGIN = 8;

struct MarginCell {
    height: f32,
    previous: f32,
    across: array<f32, 3>,
    down: array<f32, 3>,
}

fn margin_depths(size: vec2i) -> vec2i {
    return select(vec2i(0), vec2i(MARGIN), size > vec2i(1));
}

// Which of the cells beyond a line's two ends this is, on each axis on which it lies beyond the grid.
fn margin_lanes(cell: vec2i, size: vec2i) -> vec2i {
    return clamp(MARGIN + select(cell - size, cell, cell < vec2i(0)), vec2i(0), vec2i(2 * MARGIN - 1));
}

fn margin_index(cell: vec2i, size: vec2i) -> i32 {
    let depths = margin_depths(size);
    let lanes = margin_lanes(cell, size);
    let in_flank = 2 * MARGIN * (cell.y + depths.y) + lanes.x;
    let in_end = 2 * depths.x * (size.y + 2 * depths.y) + 2 * MARGIN * cell.x + lanes.y;
    return select(in_flank, in_end, u32(cell.x) < u32(size.x));
}
