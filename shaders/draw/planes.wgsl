// Turns part of a frame into I420: each texel of the target is one byte of the three planes, in order.
// The twin of this conversion is `server/formats/video/planes.rs`.
// include shared/screen

struct Part {
    origin: vec2u,
    // Its last column and row, which an odd side repeats.
    last: vec2u,
}

@group(0) @binding(0) var<uniform> part: Part;
@group(0) @binding(1) var frame: texture_2d<f32>;

const LUMA = vec3f(5983.0, 20127.0, 2032.0) / 32768.0;
const BLUE = vec3f(-3298.0, -11094.0, 14392.0) / 32768.0;
const RED = vec3f(14392.0, -13072.0, -1320.0) / 32768.0;

fn color(at: vec2u) -> vec3f {
    return textureLoad(frame, part.origin + min(at, part.last), 0).rgb;
}

@fragment
fn planes(pixel: Pixel) -> @location(0) vec4f {
    let half = part.last / 2u + 1u;
    let at = vec2u(pixel.position.xy);
    if at.y < 2u * half.y {
        return vec4f(16.0 / 255.0 + dot(color(at), LUMA));
    }
    // A row of the target holds two rows of a plane of differences.
    let row = 2u * (at.y - 2u * half.y) + at.x / half.x;
    let corner = 2u * vec2u(at.x % half.x, row % half.y);
    let sum = color(corner) + color(corner + vec2u(1u, 0u)) + color(corner + vec2u(0u, 1u)) + color(corner + 1u);
    return vec4f(128.0 / 255.0 + dot(sum / 4.0, select(BLUE, RED, row >= half.y)));
}
