const vec3 PALETTE[] = vec3[](vec3(1, 0, 0), vec3(0, .8, .2), vec3(.1, .2, 1), vec3(.9));

float[4] sorted(float values[4]) {
  for (int i = 1; i < values.length(); i++)
    for (int j = i; j > 0 && values[j] < values[j - 1]; j--) {
      float held = values[j];
      values[j] = values[j - 1];
      values[j - 1] = held;
    }
  return values;
}

void mainImage(out vec4 color, in vec2 at) {
  float values[4] = float[4](at.x / 64., .6, at.y / 48., .3), copy[4] = sorted(values);
  color.rgb = PALETTE[int(at.x) / 16] * copy[2] + (copy == values ? .2 : 0.);
}
