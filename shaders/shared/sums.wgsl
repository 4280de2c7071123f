// Adds up what a list of landings does to each cell, alike in any order. One pass adds to the sums,
// and a second visits the same cells and takes each sum out once.
// include shared/landing

struct Landings {
    workgroups: array<u32, 3>,
    count: u32,
    list: array<Landing>,
}

// The landings and the cells that this dispatch covers: the first, and the one past the last.
struct Portion {
    landings: vec2u,
    cells: vec2u,
}

@group(0) @binding(8) var<uniform> portion: Portion;
@group(0) @binding(9) var<storage> landings: Landings;
// Two words a cell: a fraction, and twice the whole part, plus 1 once the cell has been touched.
@group(0) @binding(10) var<storage, read_write> sums: array<atomic<u32>>;

const WORD = 4294967296.0;

// Past the end of the list it is one that is gone.
fn landing_of(workgroup: vec3u) -> Landing {
    let index = portion.landings.x + workgroup.y * LANDINGS_ACROSS + workgroup.x;
    if index >= min(landings.count, portion.landings.y) {
        return Landing();
    }
    return landings.list[index];
}

fn negated(words: vec2u) -> vec2u {
    return vec2u(~words.x + 1u, ~words.y + u32(words.x == 0u));
}

// A sum must stay within ±2³⁰.
fn add_to_sum(cell: u32, amount: f32) {
    if cell < portion.cells.x || cell >= portion.cells.y {
        return;
    }
    let low = 2u * (cell - portion.cells.x);
    let size = vec2u(u32(fract(abs(amount)) * WORD), u32(abs(amount)));
    let words = select(size, negated(size), amount < 0.0);
    let carry = u32(atomicAdd(&sums[low], words.x) > ~words.x);
    atomicAdd(&sums[low + 1u], (words.y + carry) << 1u);
    atomicOr(&sums[low + 1u], 1u);
}

// The sum for the first who asks, and 0 for the rest.
fn take_sum(cell: u32) -> f32 {
    if cell < portion.cells.x || cell >= portion.cells.y {
        return 0.0;
    }
    let low = 2u * (cell - portion.cells.x);
    let high = bitcast<i32>(atomicExchange(&sums[low + 1u], 0u));
    if high == 0 {
        return 0.0;
    }
    let words = vec2u(atomicExchange(&sums[low], 0u), bitcast<u32>(high >> 1u));
    let size = vec2f(select(words, negated(words), high < 0));
    return (size.y + size.x / WORD) * select(1.0, -1.0, high < 0);
}
