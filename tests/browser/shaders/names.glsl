// Names that are free in WebGL 2, but not in later GLSL or in WGSL.
struct loop { float let, var; };
float fma(float a, float b) { return a * b; }
float saturate(float x) { return clamp(x, .1, .9); }
vec2 select(vec2 fn) { return fn.yx; }
float tarn_fuel = .25, texture2D = .5;

void mainImage(out vec4 color, in vec2 at) {
  vec2 f32 = select(at / iResolution.xy);
  loop self = loop(f32.x, f32.y);
  float sampler = self.let, step = self.var, vec3f = 0.;
  for (int i = 0; i < 2; i++) vec3f += tarn_fuel;
  color.rgb = vec3(saturate(sampler), fma(step, texture2D), vec3f);
}
