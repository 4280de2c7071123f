// Moves one page of particles, and builds up the snow. The native twin is `server/compute/cpu/particles.rs`.
// include shared/landing
// include shared/particle

struct ParticleParams {
    scene_size: vec2f,
    ground: vec2f,
    snow_rows: vec2u,
    dt: f32,
    wind: f32,
    sway: f32,
    gravity: f32,
    drag: f32,
    vaporize_distance: f32,
    snow_kept: f32,
    falling: u32,
    reports: u32,
}

// It starts with the counts of a dispatch that has a workgroup for each.
struct Landings {
    workgroups: array<atomic<u32>, 3>,
    count: atomic<u32>,
    list: array<Landing>,
}

// Steps per unit of depth in `fresh`. The heaviest flake still fits in 32 bits.
const FIXED_POINT = 16384.0;

@group(0) @binding(0) var<uniform> params: ParticleParams;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(2) var<storage, read_write> landings: Landings;
// A low and a high word per cell. Whole numbers add up alike in any order.
@group(0) @binding(3) var<storage, read_write> fresh: array<atomic<u32>>;
@group(0) @binding(4) var snow: texture_storage_2d<r32float, read_write>;
@group(0) @binding(5) var<storage, read_write> tally: array<atomic<u32>, 6>;

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.y * ROW + id.x;
    let state = particles[slot].state;
    if state == RISING || (state == SPLASH && params.falling == 1u) {
        particles[slot] = linger(particles[slot]);
    } else if (state == RAIN || state == SNOW) && params.falling == 1u {
        particles[slot] = fall(particles[slot]);
    }
}

fn fall(old: Particle) -> Particle {
    let dt = params.dt;
    let is_snow = old.state == SNOW;
    let friction = min(old.lightness * params.drag * select(RAIN_DRAG, 1.0, is_snow), 1.0 / dt);
    let acceleration = params.gravity * select(RAIN_GRAVITY, 1.0, is_snow) - old.vy * friction;
    let y = old.y + (old.vy * dt + acceleration * dt * dt / 2.0);
    let ground = params.ground.x + old.mark * (params.ground.y - params.ground.x);

    let turns = old.age * min(old.lightness * SWAY_RATES.x, SWAY_RATES.y) + old.mark * SWAY_SHUFFLE;
    let moved = old.x + (params.wind + select(0.0, params.sway * swing(turns), is_snow)) * dt;
    let width = params.scene_size.x;
    let wrapped = max(moved - width * floor(moved / width), 0.0);

    var next = old;
    next.x = select(0.0, wrapped, wrapped < width);
    next.y = min(y, max(ground, old.y));
    next.vy += acceleration * dt;
    next.age = select(1.0, old.age + dt, old.age < OLDEST_SECONDS);
    if y >= ground {
        if params.reports == 1u {
            report(Landing(old.state, next.x, next.y, old.mass, old.mark));
        }
        if is_snow && next.y >= 0.0 && next.y <= params.scene_size.y {
            deposit(vec2f(next.x, next.y), old.mass);
        }
        next.vy = 0.0;
        next.age = 0.0;
        next.state = select(SPLASH, SETTLED, is_snow);
    }
    return next;
}

fn report(landing: Landing) {
    let index = atomicAdd(&landings.count, 1u);
    landings.list[index] = landing;
    atomicMax(&landings.workgroups[0], min(index + 1u, LANDINGS_ACROSS));
    atomicMax(&landings.workgroups[1], index / LANDINGS_ACROSS + 1u);
    atomicMax(&landings.workgroups[2], 1u);
}

fn linger(old: Particle) -> Particle {
    var next = old;
    next.age += params.dt;
    var over = next.age >= SPLASH_SECONDS;
    if old.state == RISING {
        let bounce = min(next.age / BOUNCE_SECONDS, 1.0);
        let height = RISE_SPEED * old.lightness * next.age + 4.0 * BOUNCE_PIXELS * bounce * (1.0 - bounce);
        next.y = old.mark - height;
        next.vy = (next.y - old.y) / params.dt;
        over = height >= params.vaporize_distance;
    }
    if over {
        return Particle();
    }
    return next;
}

fn deposit(point: vec2f, mass: f32) {
    let size = vec2u(ceil(params.scene_size / SNOW_CELL));
    let at = clamp(point / SNOW_CELL - 0.5, vec2f(0.0), vec2f(size - 1u));
    for (var corner = 0u; corner < 4u; corner++) {
        let offset = vec2u(corner & 1u, corner >> 1u);
        let cell = min(vec2u(at) + offset, size - 1u);
        let share = mix(1.0 - fract(at), fract(at), vec2f(offset));
        let amount = u32(ceil(DEPTH_PER_MASS * mass * share.x * share.y * FIXED_POINT));
        let low = 2u * (cell.y * size.x + cell.x);
        if atomicAdd(&fresh[low], amount) > ~amount {
            atomicAdd(&fresh[low + 1u], 1u);
        }
    }
}

// Melts a cell of the snow, and adds what has landed on it.
@compute @workgroup_size(8, 8)
fn settle(@builtin(global_invocation_id) id: vec3u) {
    let cell = vec2u(id.x, params.snow_rows.x + id.y);
    let columns = textureDimensions(snow).x;
    if cell.x >= columns || cell.y >= params.snow_rows.y {
        return;
    }
    let low = 2u * (cell.y * columns + cell.x);
    let landed = f32(atomicExchange(&fresh[low], 0u)) + 4294967296.0 * f32(atomicExchange(&fresh[low + 1u], 0u));
    let left = textureLoad(snow, cell).x * params.snow_kept;
    let is_gone = left < THINNEST_SNOW && params.snow_kept < 1.0;
    textureStore(snow, cell, vec4f(select(left, 0.0, is_gone) + landed / FIXED_POINT));
}

@compute @workgroup_size(64)
fn vaporize(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.y * ROW + id.x;
    if particles[slot].state == SETTLED {
        particles[slot].mark = particles[slot].y;
        particles[slot].age = 0.0;
        particles[slot].state = RISING;
    }
}

@compute @workgroup_size(64)
fn count(@builtin(global_invocation_id) id: vec3u) {
    let state = particles[id.y * ROW + id.x].state;
    if state != GONE {
        atomicAdd(&tally[u32(state)], 1u);
    }
}
