// The floor of a pool: glazed mosaic in pale grout. Lengths are in tiles.
// include draw/pictures/common

// In scene pixels; a small picture has smaller tiles, so that some show.
const TILE = 36.0;
const HALF_JOINT = 0.035;
const CORNER = 0.07;
// Linear light.
const PALE = vec3f(0.15, 0.56, 0.66);
const MIDDLE = vec3f(0.06, 0.42, 0.60);
const DEEP = vec3f(0.02, 0.25, 0.50);
const GROUT = vec3f(0.33, 0.70, 0.78);

@fragment
fn tiles(pixel: Pixel) -> @location(0) vec4f {
    let tile = min(TILE, max(area.x, area.y) / 8.0);
    let at = centred(pixel) / tile;
    let blur = pixel_width(pixel) / tile;
    let bits = cell_hash(floor(at), 1u);
    let own = quarters(bits);
    let laid = quarters(hash(bits)) - 0.5;

    // No tile is laid quite true.
    let local = turned(fract(at) - 0.5 + 0.016 * laid.xy, vec2f(1.0, 0.025 * laid.z));
    let past = abs(local) - (0.5 - HALF_JOINT - CORNER);
    let outside = length(max(past, vec2f(0.0))) + min(max(past.x, past.y), 0.0) - CORNER;

    let cloud = grain(at + 40.0 * own.zw, 0.45, blur, 2u);
    let speck = grain(at, 0.05, blur, 3u);
    let shade = saturate(0.42 + 0.75 * (own.x + own.y - 1.0) * own.z + 0.12 * noise(at / 5.0, 4u).x + 0.07 * cloud.x);
    var glaze = mix(mix(PALE, MIDDLE, saturate(2.0 * shade)), DEEP, saturate(2.0 * shade - 1.0));
    glaze *= 1.0 + 0.04 * speck.x + 0.12 * dot(laid.zw, local) + vec3f(0.0, 0.06, 0.0) * (own.w - 0.5);

    // The rounded edge faces the light at the upper left, and shades the joint at the lower right.
    let outward = normalize(sign(local) * max(past + 0.05, vec2f(1e-4)) + 1e-6);
    let facing = dot(outward, vec2f(-0.53, -0.85));
    glaze *= 1.0 + smoothstep(-0.07 - blur, 0.0, outside) * (0.3 * facing - 0.12);
    let grout = GROUT * (0.92 + 0.14 * speck.y + 0.2 * facing * saturate(1.0 - outside / HALF_JOINT));

    // Where a pixel is wider than a joint, it takes only the joint's share.
    let joint = saturate(outside / blur + 0.5) - saturate((outside - 2.0 * HALF_JOINT) / blur + 0.5) * saturate(blur / HALF_JOINT - 1.0);
    let detailed = mix(glaze, grout, joint);
    let color = mix(detailed, mix(MIDDLE, GROUT, 0.15), smoothstep(0.25, 0.8, blur));
    // The floor slopes away toward the top right.
    let depth = 0.3 * pixel.uv.x + 0.7 * (1.0 - pixel.uv.y);
    return developed(color * mix(vec3f(1.15, 1.05, 1.0), vec3f(0.5, 0.76, 0.9), depth), pixel);
}
