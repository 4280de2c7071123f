void mainImage(out vec4 O, vec2 U) {
  vec2 R = iResolution.xy, p;
  for (float i, s = 1.; i++ < 5.; O += (1. + cos(i + vec4(0, 2, 4, 0))) / 9. / (.6 + length(p)), s *= 1.3)
    p = (U + U - R) / R.y * s, p += sin(p.yx * i + iTime), p.x -= --s, s++;
  O = tanh(O * O * 2.f);
}
