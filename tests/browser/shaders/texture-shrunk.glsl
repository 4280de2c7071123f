void mainImage(out vec4 color, in vec2 at) {
  color.r = texture(iChannel1, at / 8.).r;
  color.g = texture(iChannel1, at / 8., -9.).g;
  color.b = textureGrad(iChannel1, at / 40., vec2(.25, 0), vec2(0, .25)).b;
}
