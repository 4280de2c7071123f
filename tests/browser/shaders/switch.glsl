float pick(uint which) {
  switch (which) {
    case 0u: return .2;
    case 2u: case 3u: return .5;
  }
  return .9;
}

void mainImage(out vec4 color, in vec2 at) {
  for (int i = 0; i < 2; i++) {
    switch (int(at.x) / 8 + i) {
      case 0: color.r += .1;
      case 1: color.r += .2; break;
      default: color.g += .15;
      case 4: if (at.y < 20.) continue;
      case 5: {
        switch (int(at.y) / 30) { case 1: color.g += .1; break; default: color.r += .05; }
        color.g += .2;
      }
      break;
      case (true ? 7 : 6): color.r += .4;
    }
    color.b += .5 * pick(uint(at.y) / 10u);
  }
}
