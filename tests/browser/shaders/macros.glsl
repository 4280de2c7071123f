#define R iResolution
#define S(a, b, t) smoothstep(a, b, t)
#define ROTATION(a) mat2(cos(a), -sin(a), \
                         sin(a), cos(a))
#define EACH(i, n) for (int i = min(iFrame, 0); i < n; i++)
#define iTime (iTime * 2.)
#define texture(image, uv) textureLod(image, uv, 0.)
#define NEGATIVE -.25
#if __VERSION__ == 300 && defined(GL_ES)
  #define QUALITY 3
#else
  #error not WebGL 2
#endif
#ifdef GL_ES
precision mediump float;
precision highp float;
#endif

/* A comment with ünïcode, and uniform float nothing; */
void mainImage(out vec4 color, in vec2 at) {
  vec2 p = (2. * at - R.xy) / R.y * ROTATION(iTime);
  EACH(i, QUALITY) color[i] = S(1.2, .1, abs(p.x) + .2 * float(i)) * .6 -NEGATIVE * texture(iChannel0, at / R.xy)[i];
}
