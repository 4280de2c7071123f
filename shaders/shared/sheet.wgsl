// The corners of a sheet of facets with a ring of them around it, as `server/render/sheet.rs` numbers them.

// From 0 to `facets` + 2: the first and the last lie on the ring.
fn sheet_corner(index: u32, facets: vec2u) -> vec2u {
    return vec2u(index % (facets.x + 3u), index / (facets.x + 3u));
}
