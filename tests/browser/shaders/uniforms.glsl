void mainImage(out vec4 color, in vec2 at) {
  int band = int(at.x) / 16;
  if (band == 0) color.rgb = vec3(iTime, iTimeDelta * 20., float(iFrame) / 100.);
  else if (band == 1) color.rgb = vec3(iMouse.xy, -iMouse.w) / 64.;
  else if (band == 2) color.rgb = iChannelResolution[int(at.y) / 16] / 100.;
  else color.rgb = tint * gain;
}
