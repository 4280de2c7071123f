#version 300 es
// Places the vertices of a grid, known by their numbers alone, at the heights in a texture.

uniform sampler2D field; // See relief.js.
uniform ivec2 quads;
uniform vec2 halves; // Half of the field's width and depth.
uniform vec2 focus;
uniform vec3 camera; // Yaw and pitch in radians, and distance.
uniform float rise;
uniform float sea;

out vec2 uv;
out vec3 toEye;

void main() {
  vec2 share = vec2(gl_VertexID % (quads.x + 1), gl_VertexID / (quads.x + 1)) / vec2(quads);
  vec2 size = vec2(textureSize(field, 0));
  uv = (share * (size - 1.0) + 0.5) / size;
  vec4 cell = texture(field, uv);
  vec3 place = vec3((share * 2.0 - 1.0) * halves, rise * max(cell.x / max(cell.w, 0.01), sea));

  float yaw = camera.x, pitch = camera.y;
  vec3 right = vec3(cos(yaw), sin(yaw), 0.0);
  vec3 back = vec3(-sin(yaw) * cos(pitch), cos(yaw) * cos(pitch), sin(pitch));
  vec3 up = cross(right, back);
  toEye = back * camera.z - place;
  float depth = dot(toEye, back);
  // Depths from 1 to 8 fill the clip range.
  gl_Position = vec4(vec2(dot(place, right), dot(place, up)) * focus, (9.0 * depth - 16.0) / 7.0, depth);
}
