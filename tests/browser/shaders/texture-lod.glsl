void mainImage(out vec4 color, in vec2 at) {
  vec2 uv = at / iResolution.xy;
  float level = floor(uv.x * 4.);
  color.rg = textureLod(iChannel1, uv, level).rg;
  color.b = texelFetch(iChannel1, ivec2(uv * vec2(textureSize(iChannel1, 2))), 2).b;
}
