// A picture repeats, and what is below and a field are clamped.
void mainImage(out vec4 color, in vec2 at) {
  vec2 uv = at / iResolution.xy * 1.4 - .2;
  color.r = texture(iChannel0, uv).g;
  color.g = textureOffset(iChannel1, uv, ivec2(3, -2)).r;
  color.b = textureProj(iChannel2, vec3(2. * uv, 2)).r;
}
