// Flakes, streaks of rain and splashes. Each is one triangle, which costs Mesa half of what a square does.
// include draw/weather/common
// include shared/particle

// A streak is as long as the drop's fall in this time, as if in a photograph.
const EXPOSURE_SECONDS = 0.04;
const RAIN_COLOR = vec3f(0.82, 0.88, 0.96);

struct Speck {
    @builtin(position) position: vec4f,
    // What is drawn lies within the unit circle; then the particle's state, and its opacity.
    @location(0) shape: vec4f,
    // How far a splash has spread, 0 to 1.
    @location(1) spread: f32,
}

fn particle_at(number: u32) -> Particle {
    let texel = vec2u(2u * (number % ROW), number / ROW);
    let first = textureLoad(source, texel, 0);
    let second = textureLoad(source, texel + vec2u(1u, 0u), 0);
    return Particle(first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w);
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Speck {
    let particle = particle_at(index / 3u);
    let is_water = particle.state == RAIN || particle.state == SPLASH;
    if particle.state == GONE || particle.state == SETTLED || (params.has_specks == 0u && !is_water) {
        return Speck(vec4f(2.0, 2.0, 0.0, 1.0), vec4f(0.0), 0.0);
    }
    // The triangle around the unit circle, pointing up.
    let which = index % 3u;
    var local = select(vec2f(select(1.7321, -1.7321, which == 1u), 1.0), vec2f(0.0, -2.0), which == 0u);
    let size = clamp(1.0 / particle.lightness, 0.1, 8.0);
    // What lands lower down is nearer.
    let nearness = mix(0.55, 1.15, saturate(particle.mark));
    let spread = particle.age / SPLASH_SECONDS;
    var offset: vec2f;
    var opacity: f32;
    if particle.state == RAIN {
        // A streak is its triangle: it ends at the drop, and tapers away behind.
        let velocity = vec2f(params.wind, particle.vy) + vec2f(0.0, 1e-3);
        let forward = normalize(velocity);
        let trail = clamp(length(velocity) * EXPOSURE_SECONDS * nearness * 1.5, 5.0, 120.0) * sqrt(params.size);
        let half_width = 1.1 * size * nearness * params.size;
        let drawn = max(half_width, 1.3 * params.pixel);
        offset = forward * trail * (local.y - 1.0) / 3.0 + vec2f(forward.y, -forward.x) * local.x / 1.7321 * drawn;
        opacity = 0.55 * nearness * sqrt(half_width / drawn) * saturate(particle.age * 12.0);
    } else if particle.state == SPLASH {
        offset = local * 5.5 * size * nearness * params.size;
        opacity = 0.5 * nearness * (1.0 - spread * spread);
    } else {
        let radius = 2.0 * params.size * size * size / sqrt(max(size / 1.5, 1.0));
        let drawn = max(radius, 1.1 * params.pixel);
        offset = local * drawn;
        opacity = pow(radius / drawn, 1.5) * saturate(0.65 + 0.2 * size);
        if particle.state == RISING {
            let risen = saturate((particle.mark - particle.y) / max(params.vaporize_distance, 1e-3));
            offset.x += 3.0 * risen * swing(0.6 * particle.age + 0.37 * particle.x);
            opacity *= (1.0 - risen * risen) * saturate(0.3 + 4.0 * particle.age);
        } else {
            opacity *= saturate(particle.age * 2.5 + f32(particle.y < 8.0));
        }
    }
    let point = vec2f(particle.x, particle.y) + offset;
    return Speck(clip(point / params.scene_size), vec4f(local, particle.state, opacity), spread);
}

// A flat ring that widens, and three droplets thrown up from it.
fn splash(at: vec2f, spread: f32) -> f32 {
    let ring = 1.0 - 4.0 * abs(length(at * vec2f(1.0, 2.8)) - 0.15 - 0.6 * spread);
    let hop = 4.0 * spread * (1.0 - 0.8 * spread);
    let beside = length(vec2f(abs(at.x) - 0.15 - 0.6 * spread, at.y + 0.5 * hop));
    let middle = length(vec2f(at.x, at.y + 0.8 * hop));
    return max(0.55 * saturate(ring), saturate(1.3 - 6.5 * min(beside, middle)));
}

@fragment
fn speck(speck: Speck) -> @location(0) vec4f {
    let at = speck.shape.xy;
    let is_drop = abs(speck.shape.z - RAIN) < 0.5;
    let is_splash = speck.shape.z > SPLASH - 0.5;
    let streak = saturate((at.y + 2.0) / 3.0 - abs(at.x) / 1.7321) * saturate(4.0 * (1.0 - at.y));
    let disc = saturate(1.0 - dot(at, at));
    let flake = saturate(1.2 * disc * disc);
    let alpha = select(select(flake, splash(at, speck.spread), is_splash), 1.3 * streak, is_drop);
    return vec4f(select(vec3f(1.0), RAIN_COLOR, is_drop || is_splash), 1.0) * params.color * saturate(alpha * speck.shape.w);
}
