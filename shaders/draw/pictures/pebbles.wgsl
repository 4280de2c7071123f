// A bed of river pebbles, heaped in layers from gravel up. Lengths are in the largest stones' spacing.
//
// A layer holds one stone, with its shadow, in each cell of a grid, so a pixel looks at only one
// stone a layer. Four layers share a grid at half-cell offsets, and so lie side by side.
// include draw/pictures/common

// In scene pixels; a small picture has smaller stones, so that some show.
const SPACING = 74.0;
const BEDS = 6u;
// From the top bed down: its spacing, and the share of its places that hold a stone.
const BED = array(vec2f(1.15, 0.22), vec2f(0.5, 0.16), vec2f(0.8, 0.62), vec2f(0.6, 0.85), vec2f(0.4, 0.95), vec2f(0.22, 1.0));
// Toward the sun, with y down.
const SUN = vec3f(-0.36, -0.52, 0.775);
// Linear light: greys, slate, sandstone, ochre, rust, jasper, green stone and quartz.
const STONES = array(
    vec3f(0.20, 0.20, 0.19), vec3f(0.30, 0.29, 0.26), vec3f(0.12, 0.13, 0.14), vec3f(0.06, 0.07, 0.08),
    vec3f(0.15, 0.19, 0.22), vec3f(0.42, 0.34, 0.23), vec3f(0.33, 0.25, 0.16), vec3f(0.46, 0.30, 0.13),
    vec3f(0.30, 0.14, 0.07), vec3f(0.22, 0.11, 0.09), vec3f(0.16, 0.20, 0.15), vec3f(0.25, 0.23, 0.17),
    vec3f(0.38, 0.37, 0.33), vec3f(0.47, 0.41, 0.32), vec3f(0.56, 0.53, 0.47), vec3f(0.20, 0.20, 0.19),
);
const SAND = vec3f(0.13, 0.11, 0.075);

// A stone as one pixel sees it.
struct Stone {
    bits: u32,
    // From its middle to the pixel.
    offset: vec2f,
    // Points outward, and is 1 long at its outline.
    lean: vec2f,
    // The share of the pixel that it covers.
    cover: f32,
    // The shares of sunlight and of skylight that get past the stones above it.
    light: vec2f,
}

@fragment
fn pebbles(pixel: Pixel) -> @location(0) vec4f {
    let spacing = min(SPACING, max(area.x, area.y) / 6.0);
    let blur = pixel_width(pixel) / spacing;
    let true_place = centred(pixel) / spacing;
    // Bending the plane hides the grids, and makes each outline its own.
    let at = true_place + 0.16 * noise(true_place / 1.1, 1u).xy + 0.03 * grain(true_place, 0.33, blur, 2u).xy;

    var front: Stone;
    var behind: Stone;
    var light = vec2f(1.0);
    for (var bed = 0u; bed < BEDS; bed++) {
        let heading = vec2f(cos_turns(0.07 + 0.153 * f32(bed)), sin_turns(0.07 + 0.153 * f32(bed)));
        let size = BED[bed];
        for (var part = 0u; part < 4u; part++) {
            let stone = stone_in(at, 4u * bed + part, heading, size.x, size.y, blur);
            if stone.cover > 0.0 && behind.cover == 0.0 {
                let seen = Stone(stone.bits, stone.offset, stone.lean, stone.cover, light);
                if front.cover == 0.0 {
                    front = seen;
                } else {
                    behind = seen;
                }
            }
            light *= stone.light;
        }
    }
    let sand = SAND * (1.0 + 0.7 * grain(at, 0.025, blur, 3u).x) * (0.7 * light.x + 0.4 * light.y);
    let back = select(sand, shaded(behind, blur), behind.cover > 0.0);
    let color = mix(back, shaded(front, blur), front.cover);
    return developed(mix(color, vec3f(0.15, 0.14, 0.11), smoothstep(0.2, 0.9, blur)), pixel);
}

// The stone of one layer that is near `at`. Its `light` is what it leaves for those below.
fn stone_in(at: vec2f, layer: u32, heading: vec2f, spacing: f32, share: f32, blur: f32) -> Stone {
    let place = turned(at, heading) / (2.0 * spacing) + 0.5 * vec2f(f32(layer & 1u), f32((layer >> 1u) & 1u));
    let bits = cell_hash(floor(place), 16u + layer);
    let more = hash(bits);
    let a = quarters(bits);
    let b = quarters(more);
    let offset = turned(2.0 * fract(place) - 1.0, heading * vec2f(1.0, -1.0)) - 0.3 * (a.xy - 0.5);

    let axis = normalize(b.xy - 0.5);
    let long = 0.42 + 0.24 * a.z;
    let radii = long * vec2f(1.0, 0.6 + 0.3 * b.z);
    let egg = 0.3 * (b.w - 0.5);
    let lean = in_outline(offset, axis, radii, egg);
    let reach = length(lean);
    let outward = turned(lean / radii, axis * vec2f(1.0, -1.0));
    let steepness = max(length(outward), 1e-6);
    let outside = (reach - 1.0) * reach / steepness;
    let present = f32(a.w <= share);

    let shadow = 1.0 - smoothstep(0.75, 1.25, length(in_outline(offset + 0.3 * long * SUN.xy, axis, radii, egg)));
    let nook = saturate(1.0 - (reach - 1.0) / 0.45);
    let within_cell = saturate(12.0 * (0.5 - max(abs(fract(place).x - 0.5), abs(fract(place).y - 0.5))));
    let light = 1.0 - present * within_cell * vec2f(0.88 * shadow, 0.7 * nook * nook);
    let cover = present * select(saturate(0.5 - outside * spacing / blur), 1.0, reach < 0.2);
    return Stone(hash(more), offset * spacing, outward / steepness * reach, cover, light);
}

// A point in a stone's own frame, in which its outline is the unit circle.
fn in_outline(offset: vec2f, axis: vec2f, radii: vec2f, egg: f32) -> vec2f {
    let own = turned(offset, axis) / radii;
    return vec2f(own.x, own.y * (1.0 + egg * clamp(own.x, -1.0, 1.0)));
}

fn shaded(stone: Stone, blur: f32) -> vec3f {
    let own = quarters(stone.bits);
    let kind = quarters(hash(stone.bits));
    let rim = min(dot(stone.lean, stone.lean), 1.0);
    let dome = sqrt(1.0 - rim);
    // Markings crowd toward the outline, as on anything round.
    let at = turned(stone.offset * (1.25 - 0.25 * dome), normalize(kind.xy - 0.5)) + 20.0 * own.xy;
    let broad = grain(at, 0.26, blur, 4u);
    let medium = grain(at.yx, 0.085, blur, 5u);
    let fine = grain(at, 0.03, blur, 6u);
    let finest = grain(at.yx, 0.013, blur, 7u);

    var color = STONES[stone.bits >> 28u] * (0.8 + 0.45 * own.z);
    color *= 1.0 + 0.2 * broad.x + 0.13 * medium.x + vec3f(0.1, 0.0, -0.12) * broad.w;
    let granite = smoothstep(0.55, 1.0, kind.z);
    color *= max(1.0 + (0.1 + 0.5 * granite) * (fine.x + 0.8 * finest.x), 0.2);
    let across = at.x - 20.0 * own.x + 0.035 * broad.y + 0.012 * medium.y + 0.003 * fine.y;
    color *= 1.0 + 0.3 * f32(kind.z < 0.25) * grain(vec2f(across, own.x), 0.035, blur, 8u).x;
    let vein_width = 0.004 + 0.012 * own.x;
    let vein = saturate((vein_width - abs(across - 0.25 * (own.y - 0.5))) / (blur + 0.006) + 0.5);
    color = mix(color, vec3f(0.62, 0.6, 0.54), vein * f32(kind.w < 0.12) * min(0.8, 2.0 * vein_width / blur));

    let bumps = 0.13 * broad.yz + 0.06 * medium.zw + 0.05 * fine.zw + 0.04 * finest.zw;
    let normal = normalize(vec3f(stone.lean * (0.45 + 0.5 * rim) + bumps + 0.25 * (kind.zw - 0.5), dome + 0.08));
    let sun = max(dot(normal, SUN), 0.0) * stone.light.x;
    let sky = (0.25 + 0.75 * normal.z) * stone.light.y;
    let sheen = pow(max(dot(normal, normalize(SUN + vec3f(0.0, 0.0, 1.0))), 1e-3), 36.0) * stone.light.x;
    let sunlight = vec3f(1.12, 1.05, 0.9) * sun * (0.6 + 0.4 * stone.light.y);
    return color * (sunlight + vec3f(0.33, 0.42, 0.46) * sky) + 0.05 * sheen;
}
