uint scramble(uvec2 v) {
  v = v * 747796405u + v.yx * 2891336453u;
  v ^= v >> 15u;
  return (v.x ^ ~v.y << 3) * 0x9e3779b9u;
}

void mainImage(out vec4 color, in vec2 at) {
  uint bits = scramble(uvec2(at));
  int large = int(at.x) * 15485863 + int(at.y) * 7919;
  color.r = uintBitsToFloat(bits >> 9 | 0x3f800000u) - 1.;
  color.g = float(large % 251) / 251.;
  color.b = unpackHalf2x16(packHalf2x16(vec2(-large >> 26, bits & 15u) / 16.)).y;
}
