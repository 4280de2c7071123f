// Each starts at zero every time that it is declared.
struct Pair { float one; vec2 other; };

void mainImage(out vec4 color, in vec2 at) {
  vec3 total;
  for (float i; i++ < 3.;)
    for (float j, k = 1., l; j++ < at.x / 16.; l += k) {
      float sum, list[2];
      Pair pair;
      highp vec2 more[2];
      sum += .02 + l * .01;
      list[int(j) % 2] += .03;
      pair.other.y += at.y / 900.;
      more[1].x += .01;
      total += vec3(sum, list[0] + more[1].x, pair.other.y + pair.one);
    }
  color.rgb = total;
}
