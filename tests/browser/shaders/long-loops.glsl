// Pixels that take from none to thousands of turns.
void mainImage(out vec4 color, in vec2 at) {
  uint state = 1u;
  int turns = at.y > 20. && at.y < 24. ? int(at.x) * 300 : int(at.x) / 8;
  for (int i = 0; i < turns; i++) state = state * 1664525u + 1013904223u;
  color.rgb = vec3(uvec3(state) >> uvec3(8, 16, 24) & 255u) / 255.;
}
