const float PI = acos(-1.), TAU = 2. * PI;
const vec3 LIGHT = normalize(vec3(1, 2, 3));
const mat2 TURN = mat2(cos(.5), sin(.5), -sin(.5), cos(.5));
const mat2 BACK = transpose(TURN),
  AGAIN = inverse(BACK);
const float SOFT = tanh(.5) * determinant(AGAIN);
vec3 glow = LIGHT * .2, unset;
float seed = TAU / 10.;

float next() { return seed = fract(seed * 1.7 + .13); }

void mainImage(out vec4 color, in vec2 at) {
  const float BEND = sinh(.2);
  seed += (TURN * at).x / 900. + (BACK * at).y / 2000.;
  unset.b = SOFT * BEND;
  glow.r += next() * .5;
  unset.g += next() * .5;
  color.rgb = glow + unset;
}
