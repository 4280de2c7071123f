// Clouds: heaps of soft particles, each of which swells, fades and starts again somewhere else.
//
// A puff is crisp on top and soft below, and higher ones are drawn first. So only its sunlit crown
// shows against the shaded foot of the one behind, which is what makes a cumulus look heaped.
// include draw/weather/common
// include shared/hash
// include shared/square

const PUFFS = 30u;
const CLOCK_PERIOD = 4096.0;
const TOWARDS_SUN = vec2f(-0.55, -0.83);

// Its twin is in `server/layers/weather/sky.rs`.
struct Cloud {
    @location(0) base: vec2f,
    // Half its width, and its height.
    @location(1) size: vec2f,
    @location(2) growth: f32,
    @location(3) nearness: f32,
    @location(4) seed: u32,
}

struct Puff {
    @builtin(position) position: vec4f,
    // Within the puff, from -1 to 1; and within the noise.
    @location(0) local: vec4f,
    // The light that the cloud as a whole lets through, the height above its base, the puff's density, and haze.
    @location(1) cloud: vec4f,
}

fn dice(bits: u32) -> vec4f {
    return vec4f(unit(hash(bits)), unit(hash(bits + 1u)), unit(hash(bits + 2u)), unit(hash(bits + 3u)));
}

@vertex
fn puff_corner(@builtin(vertex_index) index: u32, cloud: Cloud) -> Puff {
    let number = index / 6u;
    let own = hash2(number, cloud.seed);
    // A whole number of lives, of 20 to 40 seconds each, fills the clock's period.
    let lives = 100u + own % 100u;
    let lived = params.clock / CLOCK_PERIOD * f32(lives) + unit(own);
    let age = fract(lived);
    let life = dice(hash2(u32(lived) % lives, own));
    let build = dice(cloud.seed);
    let swell = smoothstep(0.0, 0.2, age) * smoothstep(0.0, 0.22, 1.0 - age);

    // Puffs fill a leaning heap from the top down, each in a place of its own along its level.
    let rank = (f32(number) + 0.5) / f32(PUFFS);
    let level = 1.0 - pow(rank, 0.62);
    let along = 2.0 * fract(0.618034 * f32(number) + build.x) - 1.0 + 0.25 * (life.x - 0.5);
    let across = along * mix(0.8, 0.14, pow(level, 0.9)) + level * 0.7 * (build.y - 0.5);
    let turrets = 0.8 + 0.2 * sin(6.0 * across + 6.0 * build.z - 3.0);
    let up = 0.1 + 0.72 * level * turrets + 0.1 * (age - 0.5) * (0.3 + level);
    let centre = vec2f(across, -up) * cloud.size;
    let radius = mix(0.21, 0.34, life.y) * (1.0 - 0.35 * along * along) * (0.7 + 0.3 * swell + 0.1 * age);
    let radii = radius * cloud.size.x * vec2f(1.1 + 0.25 * rank, mix(cloud.size.y / cloud.size.x, 1.0, 0.45));

    let local = 2.0 * square(index) - 1.0;
    var offset = centre + local * radii;
    offset.y = min(offset.y, 0.2 * cloud.size.y);
    let in_cloud = offset / cloud.size;
    let roll = vec2f(life.x - 0.5, 0.7) * age * 0.1;
    let in_noise = life.zw + roll + (offset - centre) / cloud.size.x * mix(0.34, 0.54, cloud.nearness) * vec2f(1.0, 1.25);
    let light = 0.16 + 0.1 * level + 0.7 * sqrt(max(-in_cloud.y, 0.0) + 0.02) - 0.2 * in_cloud.x + 0.2 * (life.w - 0.5);
    let height = -in_cloud.y + 0.1 * (1.0 - rank) - 0.04;
    return Puff(
        clip((cloud.base + offset) / params.scene_size),
        vec4f((offset - centre) / radii, in_noise),
        vec4f(light, height, swell * cloud.growth, 0.4 * (1.0 - cloud.nearness) * (1.0 - cloud.nearness)),
    );
}

// The colour of cloud in `light` from 0 to 1: bluish in the shade, warm in the sun, and duller in rain.
fn cloud_color(light: f32) -> vec3f {
    let shade = mix(vec3f(0.47, 0.56, 0.71), vec3f(0.2, 0.24, 0.3), params.grey);
    let sun = mix(vec3f(1.0, 0.99, 0.97), vec3f(0.7, 0.73, 0.77), params.grey);
    let lit = saturate(light);
    return mix(shade, sun, lit * (1.15 - 0.15 * lit));
}

@fragment
fn puff(puff: Puff) -> @location(0) vec4f {
    let billow = noise(puff.local.zw);
    let local = puff.local.xy;
    let density = puff.cloud.z;
    let dome = 1.0 - dot(local, local);
    let body = min(dome + 1.15 * (billow.r - 0.5) + 0.35 * (billow.a - 0.5) - 0.36 - 0.6 * (1.0 - density), 2.5 * dome);
    let underside = saturate(0.45 + 0.8 * local.y);
    let softness = 0.14 + 0.9 * underside * underside + 0.8 * (1.0 - density) + 0.4 * params.grey + 1.2 * max(billow.a - 0.52, 0.0);
    let above_base = saturate(8.0 * (puff.cloud.y + 0.25 * (billow.a - 0.5)) + 0.4);
    let alpha = smoothstep(0.0, 1.0, body / softness) * above_base * saturate(2.0 * density);

    let relief = 0.34 * dot(local, TOWARDS_SUN) + (0.4 - 0.15 * params.grey) * (billow.g - 0.5) + 0.1 * (billow.r - 0.5);
    let light = puff.cloud.x + relief * saturate(0.35 + 2.5 * puff.cloud.y);
    return vec4f(mix(cloud_color(light), cloud_color(0.62), puff.cloud.w), 1.0) * alpha;
}

// The sheet behind the heaps of a covered sky, in streaks that close up towards the horizon.
@fragment
fn overcast(pixel: Pixel) -> @location(0) vec4f {
    let down = (pixel.uv.y * params.scene_size.y - params.sky.x) / max(params.sky.y - params.sky.x, 1.0);
    let billow = noise(vec2f(pixel.uv.x - params.overcast_drift, down * (0.4 + 0.5 * abs(down)) + params.clock / 512.0));
    let edges = saturate(4.0 * (1.0 - down)) * saturate(4.0 * down + 1.0);
    let alpha = smoothstep(0.0, 1.0, 1.6 * params.overcast + billow.a - 0.9) * params.overcast * edges;
    return vec4f(cloud_color(0.55 * billow.a + 0.1 * billow.g + 0.4 * down - 0.05), 1.0) * alpha;
}

@fragment
fn enlarge(pixel: Pixel) -> @location(0) vec4f {
    return textureSampleLevel(source, bilinear, pixel.uv, 0.0) * params.tint;
}
