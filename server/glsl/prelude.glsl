// What rewritten code is compiled after: Shadertoy's inputs, and stand-ins for some of GLSL's functions.
// `declarations.rs` defines tarn_CONSTANTS and tarn_BY_CHANNEL.

// Its twin is in `server/layers/shader/draw.rs`.
layout(binding = 0, std140) uniform tarn_Given {
    vec2 size;
    float time;
    float tick_rate;
    vec4 mouse;
    ivec4 tick;
    vec4 channel_sizes[4];
    vec4 constants[tarn_CONSTANTS];
} tarn_given;

layout(binding = 1) uniform highp texture2D tarn_channel_a;
layout(binding = 2) uniform highp texture2D tarn_channel_b;
layout(binding = 3) uniform highp texture2D tarn_channel_c;
layout(binding = 4) uniform highp texture2D tarn_channel_d;
layout(binding = 5) uniform highp sampler tarn_clamping;
layout(binding = 6) uniform highp sampler tarn_tiling;

// Shared with `entry.wgsl`.
vec4 tarn_place;
vec4 tarn_color;
int tarn_fuel;
bool tarn_is_discarded;

// For `stores.rs`.
bool tarn_never = tarn_given.tick.y != 0;

struct tarn_Channel { int index; };

const tarn_Channel iChannel0 = tarn_Channel(0), iChannel1 = tarn_Channel(1);
const tarn_Channel iChannel2 = tarn_Channel(2), iChannel3 = tarn_Channel(3);

vec3 iResolution = vec3(tarn_given.size, 1.0);
float iTime = tarn_given.time;
float iTimeDelta = 1.0 / tarn_given.tick_rate;
float iFrameRate = tarn_given.tick_rate;
int iFrame = tarn_given.tick.x;
vec4 iMouse = tarn_given.mouse;
vec4 iDate = vec4(2000.0, 0.0, 1.0, iTime);
float iSampleRate = 44100.0;
float iChannelTime[4] = float[](iTime, iTime, iTime, iTime);
vec3 iChannelResolution[4] = vec3[](
    tarn_given.channel_sizes[0].xyz, tarn_given.channel_sizes[1].xyz,
    tarn_given.channel_sizes[2].xyz, tarn_given.channel_sizes[3].xyz);

// The pixel runs on with no more turns of its loops. One that had run out of them may be here by mistake.
void tarn_discard() {
    tarn_is_discarded = tarn_is_discarded || tarn_fuel >= 0;
    tarn_fuel = -1;
}

// Channels. Their rows run downward, and colours in them are premultiplied.

vec4 tarn_straight(vec4 color) {
    return vec4(color.rgb / max(color.a, 1e-6), color.a);
}

// A huge value marks no data.
vec4 tarn_in_red(float value) {
    return value < 1e30 ? vec4(value, 0.0, 0.0, 1.0) : vec4(0.0);
}

#define tarn_SAMPLE_BELOW(image) color = tarn_straight(textureLod(sampler2D(image, tarn_clamping), uv, 0.0));
#define tarn_SAMPLE_PICTURE(image) color = tarn_straight(textureLod(sampler2D(image, tarn_tiling), uv, level));
// Not every adapter can filter 32-bit floats.
#define tarn_SAMPLE_FIELD(image) \
    vec2 cell = clamp(uv * size - 0.5, vec2(0.0), size - 1.0), share = fract(cell); \
    ivec4 near = ivec4(floor(cell), ceil(cell)); \
    vec2 left = vec2(texelFetch(image, near.xy, 0).r, texelFetch(image, near.xw, 0).r); \
    vec2 right = vec2(texelFetch(image, near.zy, 0).r, texelFetch(image, near.zw, 0).r); \
    vec2 rows = mix(left, right, share.x); \
    color = tarn_in_red(mix(rows.x, rows.y, share.y));

#define tarn_FETCH_BELOW(image) vec2 uv = (vec2(texel) + 0.5) / vec2(size); tarn_SAMPLE_BELOW(image)
#define tarn_FETCH_PICTURE(image) color = tarn_straight(texelFetch(image, texel, level));
#define tarn_FETCH_FIELD(image) color = tarn_in_red(texelFetch(image, texel, 0).r);

vec2 tarn_size(tarn_Channel channel) {
    return tarn_given.channel_sizes[channel.index].xy;
}

ivec2 tarn_textureSize(tarn_Channel channel, int level) {
    return max(ivec2(tarn_size(channel)) >> level, 1);
}

vec4 tarn_texelFetch(tarn_Channel channel, ivec2 at, int level) {
    level = clamp(level, 0, int(tarn_given.channel_sizes[channel.index].w));
    ivec2 size = tarn_textureSize(channel, level);
    ivec2 texel = clamp(ivec2(at.x, size.y - 1 - at.y), ivec2(0), size - 1);
    vec4 color = vec4(0.0, 0.0, 0.0, 1.0);
    tarn_BY_CHANNEL(tarn_FETCH_BELOW, tarn_FETCH_PICTURE, tarn_FETCH_FIELD)
    return color;
}

vec4 tarn_textureLod(tarn_Channel channel, vec2 at, float level) {
    vec2 uv = vec2(at.x, 1.0 - at.y), size = tarn_size(channel);
    vec4 color = vec4(0.0, 0.0, 0.0, 1.0);
    tarn_BY_CHANNEL(tarn_SAMPLE_BELOW, tarn_SAMPLE_PICTURE, tarn_SAMPLE_FIELD)
    return color;
}

float tarn_level(tarn_Channel channel, vec2 across, vec2 up) {
    across *= tarn_size(channel);
    up *= tarn_size(channel);
    return 0.5 * log2(max(max(dot(across, across), dot(up, up)), 1e-20));
}

vec4 tarn_textureGrad(tarn_Channel channel, vec2 at, vec2 across, vec2 up) {
    return tarn_textureLod(channel, at, tarn_level(channel, across, up));
}

vec4 tarn_texture(tarn_Channel channel, vec2 at, float bias) {
    return tarn_textureLod(channel, at, tarn_level(channel, dFdx(at), dFdy(at)) + bias);
}

vec4 tarn_texture(tarn_Channel channel, vec2 at) {
    return tarn_texture(channel, at, 0.0);
}

vec4 tarn_textureProj(tarn_Channel channel, vec3 at, float bias) {
    return tarn_texture(channel, at.xy / at.z, bias);
}

vec4 tarn_textureProj(tarn_Channel channel, vec4 at, float bias) {
    return tarn_texture(channel, at.xy / at.w, bias);
}

vec4 tarn_textureProj(tarn_Channel channel, vec3 at) {
    return tarn_textureProj(channel, at, 0.0);
}

vec4 tarn_textureProj(tarn_Channel channel, vec4 at) {
    return tarn_textureProj(channel, at, 0.0);
}

vec4 tarn_texelFetchOffset(tarn_Channel channel, ivec2 at, int level, ivec2 offset) {
    return tarn_texelFetch(channel, at + offset, level);
}

vec4 tarn_textureLodOffset(tarn_Channel channel, vec2 at, float level, ivec2 offset) {
    int whole_level = int(clamp(level, 0.0, tarn_given.channel_sizes[channel.index].w));
    return tarn_textureLod(channel, at + vec2(offset) / vec2(tarn_textureSize(channel, whole_level)), level);
}

vec4 tarn_textureGradOffset(tarn_Channel channel, vec2 at, vec2 across, vec2 up, ivec2 offset) {
    return tarn_textureLodOffset(channel, at, tarn_level(channel, across, up), offset);
}

vec4 tarn_textureOffset(tarn_Channel channel, vec2 at, ivec2 offset, float bias) {
    return tarn_textureLodOffset(channel, at, tarn_level(channel, dFdx(at), dFdy(at)) + bias, offset);
}

vec4 tarn_textureOffset(tarn_Channel channel, vec2 at, ivec2 offset) {
    return tarn_textureOffset(channel, at, offset, 0.0);
}

// Rows run downward here, and naga cannot translate the others. The greatest float stands for a constant infinity.

#define tarn_FOR_TYPE(Floats, Bools, Uints, greater) \
    Floats tarn_dFdy(Floats value) { return -dFdy(value); } \
    Floats tarn_modf(Floats value, out Floats whole) { whole = trunc(value); return value - whole; } \
    Bools tarn_isnan(Floats value) { return greater(floatBitsToUint(value) << 1, Uints(0xff000000u)); } \
    Bools tarn_isinf(Floats value) { return greater(Uints(3u), (floatBitsToUint(value) << 1) - 0xfefffffeu); }
#define tarn_GREATER(one, other) ((one) > (other))

tarn_FOR_TYPE(float, bool, uint, tarn_GREATER)
tarn_FOR_TYPE(vec2, bvec2, uvec2, greaterThan)
tarn_FOR_TYPE(vec3, bvec3, uvec3, greaterThan)
tarn_FOR_TYPE(vec4, bvec4, uvec4, greaterThan)

#define tarn_OUTER_PRODUCTS(Column, Two, Three, Four) \
    Two tarn_outerProduct(Column c, vec2 r) { return Two(c * r.x, c * r.y); } \
    Three tarn_outerProduct(Column c, vec3 r) { return Three(c * r.x, c * r.y, c * r.z); } \
    Four tarn_outerProduct(Column c, vec4 r) { return Four(c * r.x, c * r.y, c * r.z, c * r.w); }

tarn_OUTER_PRODUCTS(vec2, mat2x2, mat3x2, mat4x2)
tarn_OUTER_PRODUCTS(vec3, mat2x3, mat3x3, mat4x3)
tarn_OUTER_PRODUCTS(vec4, mat2x4, mat3x4, mat4x4)
