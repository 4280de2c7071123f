// Heights with no data. NaN is unreliable here, so a huge height marks it; see `server/compute/field/texture.rs`.

const VOID = 3e38;

// The neighbours in the order that wins a tie. The first four are left, right, up and down.
const AROUND = array(vec2i(-1, 0), vec2i(1, 0), vec2i(0, -1), vec2i(0, 1), vec2i(1, -1), vec2i(1, 1), vec2i(-1, -1), vec2i(-1, 1));

fn is_known(height: f32) -> bool {
    return height < 1e37;
}

fn is_within(cell: vec2i, size: vec2u) -> bool {
    return all(vec2u(cell) < size);
}

// Off the map is no data.
fn height_at(map: texture_2d<f32>, cell: vec2i) -> f32 {
    let size = textureDimensions(map);
    return select(VOID, textureLoad(map, min(vec2u(cell), size - 1u), 0).x, is_within(cell, size));
}
