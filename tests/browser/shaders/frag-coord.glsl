vec2 where() { return gl_FragCoord.xy; }

void mainImage(out vec4 color, in vec2 at) {
  color = vec4(where() / iResolution.xy, fract(at.y) * gl_FragCoord.w * iResolution.z, 1);
}
