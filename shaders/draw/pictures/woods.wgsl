// An autumn wood with the sun behind it: a place for leaves to fall.
// include draw/pictures/scenery

const FAR_EDGE = 0.7;
const SUN_AT = vec2f(-0.22, 0.36);
// Linear light.
const HAZE = vec3f(0.62, 0.42, 0.2);
const SUNLIGHT = vec3f(1.0, 0.84, 0.5);
const BARK = vec3f(0.022, 0.012, 0.008);

fn mist(at: vec2f) -> vec3f {
    let away = length((at - SUN_AT) * vec2f(0.8, 1.1));
    return mix(mix(vec3f(0.13, 0.1, 0.06), HAZE, exp(-1.5 * away * away)), SUNLIGHT, exp(-5.5 * away));
}

// A row of trunks, from 0 for the farthest to 1 for the nearest. The nearer ones leave a glade.
fn trunks(at: vec2f, near: f32, blur: f32, seed: u32, behind: vec3f) -> vec3f {
    let spacing = mix(0.085, 0.46, near * near);
    let cell = floor(at.x / spacing);
    let luck = quarters(cell_hash(vec2f(cell, 0.0), seed));
    let middle = (cell + 0.3 + 0.4 * luck.x) * spacing;
    let up = FAR_EDGE + 0.12 * near * near * (0.7 + 0.3 * luck.w) - at.y;
    let lean = spacing * (0.22 * (luck.y - 0.5) * up + 0.035 * noise(vec2f(3.5 * up, cell), seed).x);
    let width = spacing * (0.045 + 0.05 * luck.z) * (1.0 - 0.35 * up + 0.9 * exp(-max(up, 0.0) / (0.09 * spacing)));
    let across = (at.x - middle - lean) / width;
    let foot = up + 0.04 * spacing * (noise(vec2f(at.x * 90.0, 0.0), seed).x * 0.3 - 0.2 * across * across);
    let stands = f32(abs(middle - SUN_AT.x) > 0.33 * near * near);
    let bark = rough(vec2f(3.0 * across + 9.0 * cell, 14.0 * up), seed).x;
    let rim = pow(saturate(across * sign(SUN_AT.x - middle) + 0.12 * bark), 4.0);
    let color = BARK * (1.0 + 0.7 * bark) + 0.16 * rim * HAZE;
    let cover = covered(width * (1.0 - abs(across)), blur) * covered(foot, blur) * stands;
    return mix(behind, mix(mist(at), color, 0.2 + 0.78 * near), cover);
}

// Boughs of single leaves, which thin out downward and toward the sun.
fn foliage(at: vec2f, near: f32, blur: f32, seed: u32, behind: vec3f) -> vec3f {
    let size = mix(0.008, 0.021, near);
    var color = behind;
    for (var sheet = 0u; sheet < 4u; sheet++) {
        let turn = vec2f(cos(f32(sheet) * 1.1 + near), sin(f32(sheet) * 1.1 + near));
        let own = turned(at, turn) / size;
        let luck = quarters(cell_hash(floor(own), seed + sheet));
        let centre = turned((floor(own) + 0.5) * size, turn * vec2f(1.0, -1.0));
        let bough = noise(centre * vec2f(4.0, 9.0), seed) + 0.5 * noise(centre * vec2f(13.0, 22.0), seed + 9u);
        let lowest = mix(0.44, 0.13, near) + 0.16 * abs(centre.x - SUN_AT.x) - 0.3 * exp(-5.0 * length(centre - SUN_AT));
        let is_there = f32(luck.x < (lowest - centre.y) * 4.5 + 0.75 * bough.x);
        let blade = turned(fract(own) - 0.5, normalize(luck.yz - 0.499));
        let depth = (0.3 * (1.0 - 4.2 * blade.x * blade.x) - abs(blade.y)) * size;
        let hue = mix(vec3f(0.5, 0.06, 0.012), vec3f(0.95, 0.45, 0.03), saturate(0.5 + 0.55 * bough.y + 0.4 * (luck.w - 0.5)));
        let lit = hue * (0.25 + 0.9 * luck.y) * (0.35 + 1.5 * mist(centre).x) * (1.0 - 0.35 * near);
        color = mix(color, mix(mist(at), lit, 0.45 + 0.52 * near), covered(depth, blur) * is_there);
    }
    return color;
}

@fragment
fn woods(pixel: Pixel) -> @location(0) vec4f {
    let at = scenery_point(pixel);
    let blur = pixel_width(pixel) / area.y;
    let below = at.y - FAR_EDGE;
    let on_ground = vec2f(at.x - SUN_AT.x, 1.0) / (max(below, 0.0) + 0.1);
    let litter = rough(on_ground * vec2f(9.0, 7.0), 40u) + 0.5 * noise(at * vec2f(170.0, 330.0), 46u);
    // The trunks' shadows fan out from the sun.
    let sunlit = smoothstep(-0.3, 0.5, noise(vec2f(2.6 * on_ground.x, 0.3 * on_ground.y), 47u).x) * exp(-0.9 * abs(at.x - SUN_AT.x));
    let earth = mix(vec3f(0.04, 0.017, 0.007), vec3f(0.2, 0.075, 0.015), saturate(0.45 + 0.6 * litter.x)) * (0.55 + 1.7 * sunlit);
    var color = mix(mist(at), earth, smoothstep(-0.03, 0.13, below + 0.01 * litter.y));
    for (var row = 0u; row < 5u; row++) {
        let near = f32(row) / 4.0;
        color = foliage(at, near, blur, 60u + 10u * row, trunks(at, near, blur, 50u + row, color));
    }
    let from_sun = at - SUN_AT;
    let rays = smoothstep(-0.2, 0.9, noise(normalize(from_sun + 1e-6) * 6.0, 48u).x);
    color += SUNLIGHT * (0.12 * rays * exp(-2.4 * length(from_sun)) + 0.5 * exp(-16.0 * length(from_sun)));
    return developed(color, pixel);
}
