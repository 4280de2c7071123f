void mainImage(out vec4 color, in vec2 at) {
  vec2 uv = at / iResolution.xy;
  mat2 turn = mat2(cos(uv.x + vec4(0, 33, 11, 0)));
  mat3 skew = mat3(2, uv.x, .1, .3, 1.5, uv.y, .2, .4, 1);
  mat4 whole = mat4(skew);
  whole[3].xy = uv;
  whole[int(uv.x * 2.)][2] += .2;
  mat2x3 outer = outerProduct(vec3(uv, .5), uv);
  uv *= inverse(turn) * matrixCompMult(turn, turn + 1.) / 2.;
  vec3 v = inverse(skew) * vec3(uv, 1) + (inverse(whole) * vec4(1, .5, .2, 1)).xyz * .3;
  v.xy += transpose(outer) * v * .3 + (-turn)[1] * .1;
  color.rgb = v * .4 + determinant(skew) * .05 + outer[1] * .2;
}
