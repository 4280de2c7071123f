// A particle at the moment of landing. `server/compute/kernels/landing.rs` is the twin.

struct Landing {
    state: f32,
    x: f32,
    y: f32,
    mass: f32,
    mark: f32,
}

// Landings get a workgroup each, in rows of this many.
const LANDINGS_ACROSS = 1024u;
// The `state` of a hull, whose `mass` is its depth and whose `mark` is its reach in cells.
const HULL = -1.0;
