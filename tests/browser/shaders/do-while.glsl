// `continue` goes to the condition.
void mainImage(out vec4 color, in vec2 at) {
  int i = 0, sum = 0, most = int(at.x) / 4;
  do {
    i++;
    if (i % 3 == int(at.y) / 16) continue;
    if (sum > 70) break;
    sum += i;
  } while (i < most || sum < 2);
  int j = 0;
  while (j++ < most) { if (j < 4) continue; color.b += .06; }
  color.rg = vec2(sum, i) / vec2(90, 16);
}
