#define FAR (1. / 0.)

void mainImage(out vec4 color, in vec2 at) {
  float nearest = FAR, special = uintBitsToFloat(0x7f800000u + uint(at.x) / 32u * 0x400000u);
  for (int i = 0; i < 3; i++) nearest = min(nearest, distance(at, vec2(i * 25, 20)));
  bvec2 kinds = bvec2(isinf(special), isnan(vec2(special, 1)).x);
  color.rgb = vec3(nearest / 40., mix(vec2(.2), vec2(.8), kinds));
  if (any(isinf(at)) || isnan(at.x)) color *= 0.;
}
