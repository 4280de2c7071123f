float inside(vec2 at) {
  if (distance(at, vec2(32, 24)) < 20.) return 1.;
  discard;
}

void mainImage(out vec4 color, in vec2 at) {
  for (float x = at.x; ; x -= 8.) {
    if (x < 2.) discard;
    if (x < 8.) break;
  }
  color = vec4(inside(at), .5, 0, 1);
}
