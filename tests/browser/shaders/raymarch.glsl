float scene(vec3 p) {
  float ball = length(p - vec3(0, .2 * sin(iTime), 0)) - .8, ground = p.y + .7;
  float blend = clamp(.5 + (ground - ball), 0., 1.);
  return mix(ground, ball, blend) - .5 * blend * (1. - blend);
}

vec3 normal(vec3 p) {
  vec2 e = vec2(.01, 0);
  return normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
}

void mainImage(out vec4 color, in vec2 at) {
  vec3 eye = vec3(0, 1.5, -2), ray = normalize(vec3((at - .5 * iResolution.xy) / iResolution.y, 1));
  ray.yz *= mat2(.8, -.6, .6, .8);
  float travelled = 0.;
  for (int i = 0; i < 200; i++) {
    float gap = scene(eye + travelled * ray);
    if (gap < 1e-4 || travelled > 30.) break;
    travelled += gap;
  }
  vec3 n = normal(eye + travelled * ray), light = normalize(vec3(1, 2, -1));
  float glint = pow(max(dot(reflect(ray, n), light), 0.), 8.);
  color.rgb = sqrt(vec3(.8, .5, .3) * max(dot(n, light), .05) * exp(-.15 * travelled) + .3 * glint);
  color.rgb += .05 * refract(ray, faceforward(n, ray, n), .8) + .05 * cross(n, light);
}
