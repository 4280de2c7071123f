// A bare meadow at dusk, with a cabin, firs and mountains behind it: ground for snow to cover.
// include draw/pictures/scenery

const FAR_EDGE = 0.74;
const CABIN = vec2f(0.3, 0.752);
// Linear light.
const ZENITH = vec3f(0.018, 0.035, 0.11);
const DUSK = vec3f(0.13, 0.19, 0.38);
const AFTERGLOW = vec3f(0.85, 0.5, 0.36);
const FOREST = vec3f(0.004, 0.011, 0.02);
const SNOW = vec3f(0.46, 0.54, 0.76);
const LAMP = vec3f(1.0, 0.5, 0.12);

@fragment
fn meadow(pixel: Pixel) -> @location(0) vec4f {
    let at = scenery_point(pixel);
    let blur = pixel_width(pixel) / area.y;
    let up = FAR_EDGE - at.y;
    var color = mix(ZENITH, DUSK, smoothstep(0.0, 0.55, at.y));
    color = mix(color, AFTERGLOW, exp(-3.0 * length((at - vec2f(-0.45, 0.56)) * vec2f(0.8, 2.6))));
    color = mountains(at, blur, color);

    let slope = 0.05 + 0.03 * rough(vec2f(2.0 * at.x, 0.0), 30u).x;
    let far_woods = max(firs(vec2f(at.x, slope - up), 0.04, blur, 3u), covered(slope - up, blur));
    color = mix(color, mix(FOREST, DUSK, 0.3 + 0.2 * saturate(1.0 - up / slope)), far_woods);
    color = mix(color, mix(FOREST, DUSK, 0.13), firs(vec2f(at.x, -up), 0.1, blur, 4u));
    let clearing = 1.0 - smoothstep(0.3, 0.8, abs(at.x + 0.06));
    let frost = smoothstep(0.35, 0.9, noise(at * vec2f(110.0, 260.0), 6u).x);
    color = mix(color, mix(FOREST, SNOW, 0.07 * frost), firs(vec2f(at.x, -up - 0.33 * clearing), 0.36, blur, 5u));

    let on_ground = vec2f(at.x, 1.0) / (max(-up, 0.0) + 0.12);
    let tufts = 0.5 * rough(on_ground * vec2f(3.0, 2.0), 7u).x + 0.3 * noise(at * vec2f(420.0, 130.0), 8u).x;
    let grass = mix(vec3f(0.03, 0.045, 0.075), vec3f(0.09, 0.11, 0.17), saturate(0.5 + tufts));
    color = mix(color, mix(grass, DUSK, 0.2 * exp(min(14.0 * up, 0.0))), covered(0.002 * tufts - up, blur));
    return developed(cabin((at - CABIN) / 0.075, blur / 0.075, color), pixel);
}

// Peaks from far to near. Each has a ragged arête, whose western side catches the last light.
fn mountains(at: vec2f, blur: f32, sky: vec3f) -> vec3f {
    const SPACING = 0.34;
    var color = sky;
    let rock = rough(at * 22.0, 14u);
    let skyline = 0.02 * rough(vec2f(13.0 * at.x, 0.0), 12u).x;
    for (var index = 0u; index < 8u; index++) {
        let row = f32(index / 4u);
        let cell = floor(at.x / SPACING - 0.5) + f32(index % 4u) - 1.0;
        let luck = quarters(cell_hash(vec2f(cell, row), 15u));
        let summit = vec2f((cell + 0.15 + 0.7 * luck.x) * SPACING, 0.43 + 0.07 * row + 0.11 * luck.y - 0.06 * tanh(2.0 * at.x));
        let offset = at - summit;
        let below = offset.y - abs(offset.x) * (0.55 + 0.25 * luck.z) + skyline;
        let arete = offset.x - offset.y * (luck.w - 0.3) + 0.5 * offset.y * rock.x;
        let western = covered(-arete, 2.0 * blur) * (0.7 + 0.3 * smoothstep(-0.2, 0.1, rock.z));
        let snowy = 1.0 - smoothstep(0.085, 0.1, offset.y + 0.07 * rock.y - 0.03 * (1.0 - row));
        let snow = mix(0.4 * SNOW, 0.85 * mix(SNOW, AFTERGLOW, 0.55), western);
        let face = mix(DUSK * (0.42 + 0.2 * western), snow, snowy);
        color = mix(color, mix(face, 0.85 * DUSK, saturate(5.0 * (at.y - 0.5) + 0.2 * (1.0 - row))), covered(below, blur));
    }
    return color;
}

// `at` is measured from the middle of its front wall's foot, in half widths.
fn cabin(at: vec2f, blur: f32, behind: vec3f) -> vec3f {
    let gable = at.y + 1.55 - 0.72 * abs(at.x);
    let logs = vec3f(0.04, 0.02, 0.014) * (0.45 + 0.8 * abs(sin_turns(3.5 * at.y))) * saturate(0.3 + 2.0 * gable);
    var color = mix(behind, FOREST, covered(min(0.11 - abs(at.x - 0.55), 0.25 - abs(at.y + 1.45)), blur));
    color = mix(color, logs, covered(min(min(1.0 - abs(at.x), gable), -at.y), blur));
    color = mix(color, 0.5 * logs, covered(min(0.19 - abs(at.x - 0.45), 0.34 - abs(at.y + 0.34)), blur));
    let window = abs(at - vec2f(-0.35, -0.52));
    let panes = min(0.22 - max(0.85 * window.x, window.y), min(window.x, window.y) - 0.018);
    color = mix(color, LAMP * vec3f(1.0, 1.25, 1.6), covered(panes, blur));
    color += 0.3 * LAMP * exp(-3.2 * length(window));
    let roof = min(0.1 - abs(gable + 0.08), 1.25 - abs(at.x));
    return mix(color, SNOW * (0.75 - 0.2 * sign(at.x)), covered(roof, blur));
}
