// One expression of hundreds of terms, as generated code has.
#define FOUR(a) a + a + a + a
#define MANY FOUR(FOUR(FOUR(p.x + p.y * p.x)))

void mainImage(out vec4 color, in vec2 at) {
  vec2 p = at / iResolution.xy;
  color.rgb = vec3((MANY + FOUR(FOUR(p.y + p.x + p.y + p.y + p.x + p.y))) / 230., clamp(p, .3, .7));
}
