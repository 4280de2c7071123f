// The weather's tiling noise, made once. Each channel averages about one half:
// red is the height of billows, green their light from the upper left, blue a grain, and alpha soft mottling.
// include shared/hash
// include shared/screen

const TOWARDS_SUN = vec2f(-0.55, -0.83);

fn lattice(cell: vec2f, period: f32) -> u32 {
    let wrapped = vec2u((cell + period) % period);
    return hash2(wrapped.x + 977u * u32(period), wrapped.y);
}

// Domes around scattered points, with softened creases: the height, and the way that it faces.
fn domes(uv: vec2f, period: f32) -> vec3f {
    let at = uv * period;
    var sum = vec4f(0.0);
    for (var index = 0u; index < 9u; index++) {
        let cell = floor(at) + vec2f(vec2u(index % 3u, index / 3u)) - 1.0;
        let bits = lattice(cell, period);
        let offset = at - cell - 0.1 - 0.8 * vec2f(unit(bits), unit(hash(bits)));
        let square = dot(offset, offset);
        sum += exp(-14.0 * square) * vec4f(0.24 - square, offset, 1.0);
    }
    return sum.xyz / sum.w;
}

fn mottle(uv: vec2f, period: f32) -> f32 {
    let cell = floor(uv * period);
    let blend = smoothstep(vec2f(0.0), vec2f(1.0), fract(uv * period));
    let upper = mix(unit(lattice(cell, period)), unit(lattice(cell + vec2f(1.0, 0.0), period)), blend.x);
    let lower = mix(unit(lattice(cell + vec2f(0.0, 1.0), period)), unit(lattice(cell + 1.0, period)), blend.x);
    return mix(upper, lower, blend.y) - 0.5;
}

@fragment
fn billows(pixel: Pixel) -> @location(0) vec4f {
    var shape = vec3f(0.0);
    var soft = 0.0;
    var period = 5.0;
    var weight = vec2f(0.8, 0.55);
    let uv = fract(pixel.uv + 0.02 * vec2f(mottle(pixel.uv, 13.0), mottle(pixel.uv.yx, 14.0)));
    for (var octave = 0u; octave < 4u; octave++) {
        shape += weight.xyy * domes(uv, period);
        soft += weight.x * mottle(uv, period);
        period = 2.0 * period + 1.0;
        weight *= vec2f(0.64, 0.7);
    }
    let grain = unit(hash2(u32(pixel.position.x), u32(pixel.position.y)));
    return vec4f(0.5 + shape.x, 0.5 + dot(shape.yz, TOWARDS_SUN), grain, 0.5 + 0.8 * soft);
}
