void mainImage(out vec4 color, in vec2 at) {
  float bowl = dot(at - 30., at - 30.) / 200.;
  color.rgb = vec3(.5 + dFdx(bowl), .5 + dFdy(bowl), fwidth(bowl));
  color.rg += .1 * dFdy(at);
}
