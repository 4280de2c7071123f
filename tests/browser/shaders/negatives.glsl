void mainImage(out vec4 color, in vec2 at) {
  vec2 p = at - 30.2, whole;
  color.r = mod(p.x, 7.) / 14. + mod(p, -5.).y / -10.;
  color.g = fract(p.x / 9.) * .4 + modf(p / 11., whole).y * .2 + whole.x * .05 + .35;
  color.b = .5 + .05 * (sign(p.y) + normalize(p.x)) + .03 * (trunc(p.x / 8.) + round(p.y / 8.) + float(int(p.x) / 9)) + atan(p.y, p.x) / 20.;
}
