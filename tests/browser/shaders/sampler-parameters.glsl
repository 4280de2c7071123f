vec3 tap(sampler2D image, vec2 uv) { return texture(image, uv).rgb; }
vec3 both(in highp sampler2D one, sampler2D other, vec2 uv) { return mix(tap(one, uv), tap(other, uv.yx), .3); }
vec3 tap(int grey, vec2 uv) { return vec3(grey) * uv.x; }

void mainImage(out vec4 color, in vec2 at) {
  vec2 uv = at / iResolution.xy;
  color.rgb = .8 * both(iChannel0, iChannel2, uv) + .2 * tap(1, uv);
}
