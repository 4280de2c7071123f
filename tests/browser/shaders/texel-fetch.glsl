void mainImage(out vec4 color, in vec2 at) {
  ivec2 texel = ivec2(at);
  color.r = texelFetch(iChannel0, texel, 0).r;
  color.g = texelFetch(iChannel1, texel % textureSize(iChannel1, 0), 0).g;
  color.b = texelFetchOffset(iChannel2, texel / 8, 0, ivec2(2, 1)).r;
}
