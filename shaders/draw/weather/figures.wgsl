// Flakes that are drawn as a picture, which tumbles as it falls and lies where it lands.
// include draw/weather/particles
// include shared/hash
// include shared/turns
// include shared/square

struct FigureParams {
    // The four looks' places in the atlas, as left, top, width and height.
    tiles: array<vec4f, 4>,
    // Half the width and height of one of mass 1, in scene pixels.
    half_size: vec2f,
    shows_settled: u32,
}

struct Flake {
    @builtin(position) position: vec4f,
    // From −1 to 1 over the picture; then its half size in frame pixels.
    @location(0) local: vec4f,
    @location(1) @interpolate(flat) tile: vec4f,
    @location(2) tint: vec4f,
}

@group(0) @binding(5) var<uniform> figure: FigureParams;
@group(0) @binding(6) var atlas: texture_2d<f32>;

@vertex
fn flake_corner(@builtin(vertex_index) index: u32) -> Flake {
    let particle = particle_at(index / 6u);
    let lies = particle.state == SETTLED;
    if !(particle.state == SNOW || particle.state == RISING || (lies && figure.shows_settled == 1u)) {
        return Flake(vec4f(2.0, 2.0, 0.0, 1.0), vec4f(0.0), vec4f(0.0), vec4f(0.0));
    }
    // Rising replaces the mark, so the look comes from the mass alone, and only the pose from both.
    let look = hash(bitcast<u32>(particle.mass));
    let luck = hash(look + bitcast<u32>(particle.mark));
    // Its pose follows how far it has yet to fall, so it comes down flat and lands without a jump.
    let landing = select(mix(params.ground.x, params.ground.y, particle.mark), particle.mark, particle.state == RISING);
    let way = select(abs(landing - particle.y), 0.0, lies) / (12.0 * max(figure.half_size.x, figure.half_size.y));
    let turns = unit(luck) + way * (unit(hash(luck)) - 0.5) + 0.06 * sin_turns(1.3 * way);
    let facing = cos_turns(way * (0.3 + 0.6 * unit(hash(luck + 1u))));

    let half = figure.half_size * clamp(1.0 / particle.lightness, 0.1, 8.0) * vec2f(1.0, max(abs(facing), 0.12));
    let local = 2.0 * square(index) - 1.0;
    let heading = vec2f(cos_turns(turns), sin_turns(turns));
    var offset = heading * local.x * half.x + vec2f(-heading.y, heading.x) * local.y * half.y;
    // The ground is seen at a slant.
    offset.y *= mix(0.55, 1.0, saturate(4.0 * way));
    var opacity = select(saturate(particle.age * 2.5 + f32(particle.y < 8.0)), 1.0, particle.state != SNOW);
    if particle.state == RISING {
        let risen = saturate((particle.mark - particle.y) / max(params.vaporize_distance, 1e-3));
        opacity *= 1.0 - risen * risen;
    }
    let light = (0.72 + 0.28 * abs(facing)) * select(0.85, 1.0, facing > 0.0) * mix(0.7 + 0.25 * unit(look), 1.0, saturate(way));
    return Flake(
        clip((vec2f(particle.x, particle.y) + offset) / params.scene_size),
        vec4f(local, half / params.pixel),
        figure.tiles[(look >> 9u) % 4u],
        params.color * vec4f(vec3f(light), 1.0) * opacity,
    );
}

@fragment
fn flake(flake: Flake) -> @location(0) vec4f {
    let reach = 0.5 * (flake.tile.zw - 1.0 / vec2f(textureDimensions(atlas)));
    let texel = flake.tile.xy + 0.5 * flake.tile.zw + clamp(0.5 * flake.local.xy * flake.tile.zw, -reach, reach);
    let inside = saturate((1.0 - abs(flake.local.xy)) * flake.local.zw + 0.5);
    return textureSampleLevel(atlas, bilinear, texel, 0.0) * flake.tint * (inside.x * inside.y);
}
