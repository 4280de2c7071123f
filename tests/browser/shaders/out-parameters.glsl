void add(out float sum, inout float kept, out vec2 pair[2], float amount) {
  sum += amount;
  kept += amount;
  pair[1].y += amount;
  amount = 9.;
}

void mainImage(out vec4 color, vec2 at) {
  float kept = .1, amount = at.x / 400.;
  vec2 pair[2];
  for (int i = 0; i < 4; i++) add(color.r, kept, pair, amount);
  color.gb += vec2(kept, pair[1].y + at.y / 99.);
}
