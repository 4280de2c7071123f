#version 300 es
// Lights the surface as land or as water. All colours and strengths were chosen by eye.
precision highp float;

uniform sampler2D field; // See relief.js.
uniform float rise;
uniform float sea;
uniform bool isLand;

in vec2 uv;
in vec3 toEye;
out vec4 colour;

const vec3 SUN = normalize(vec3(-0.6, -0.45, 0.62));

vec3 land(float height, vec3 normal) {
  vec3 ground = mix(vec3(0.20, 0.36, 0.27), vec3(0.52, 0.56, 0.35), smoothstep(-1.0, -0.1, height));
  ground = mix(ground, vec3(0.60, 0.53, 0.43), smoothstep(-0.1, 0.5, height));
  ground = mix(ground, vec3(0.45, 0.42, 0.39), smoothstep(0.8, 0.55, normal.z));
  ground = mix(ground, vec3(0.95, 0.96, 0.98), smoothstep(0.55, 0.8, height) * smoothstep(0.45, 0.7, normal.z));
  vec3 sky = vec3(0.36, 0.42, 0.52) * (0.5 + 0.5 * normal.z);
  return ground * (sky + vec3(1.0, 0.93, 0.8) * 0.9 * max(dot(normal, SUN), 0.0));
}

vec3 water(float height, vec3 normal) {
  // Small waves get most of the range of colour.
  float lift = height / (abs(height) + 0.3);
  vec3 body = mix(vec3(0.07, 0.36, 0.46), lift > 0.0 ? vec3(0.55, 0.92, 0.88) : vec3(0.02, 0.10, 0.24), abs(lift));
  vec3 eye = normalize(toEye);
  float grazing = pow(1.0 - max(dot(normal, eye), 0.0), 3.0);
  float glint = pow(max(dot(normal, normalize(SUN + eye)), 0.0), 90.0);
  return body * (0.68 + 0.5 * max(dot(normal, SUN), 0.0)) + vec3(0.35, 0.5, 0.6) * grazing * 0.7 + glint * 0.45;
}

void main() {
  vec4 cell = texture(field, uv);
  if (cell.w < 0.99) discard;
  vec3 normal = normalize(vec3(-rise * cell.yz, 1.0));
  // The land's colours start at the shore. The texture has half floats, so a level sea is given some room.
  float shore = max(sea, -1.0), depth = sea + 0.001 - cell.x;
  vec3 dry = land(2.0 * (cell.x - shore) / max(1.0 - shore, 0.01) - 1.0, normal);
  vec3 flooded = mix(vec3(0.25, 0.50, 0.62), vec3(0.06, 0.24, 0.42), depth / (depth + 0.06));
  colour = vec4(isLand ? (depth > 0.0 ? flooded : dry) : water(cell.x, normal), 1.0);
}
