struct Paint { vec3 tint; float shine; };
struct Disc { vec2 middle; float radius; Paint paint; };
const Paint DULL = Paint(vec3(.2, .3, .4), 0.);

Disc nearer(Disc one, Disc other, vec2 at) {
  if (distance(at, one.middle) < distance(at, other.middle)) return one;
  return other;
}
void polish(inout Paint paint) { paint.shine += .3; paint.tint.gb = paint.tint.bg; }

void mainImage(out vec4 color, in vec2 at) {
  Disc discs[2] = Disc[](Disc(vec2(15, 20), 14., DULL), Disc(vec2(46, 30), 20., Paint(vec3(.9, .5, .1), .2)));
  polish(discs[int(at.y) / 24].paint);
  Disc disc = nearer(discs[0], discs[1], at);
  color.rgb = disc.paint.tint + disc.paint.shine * smoothstep(disc.radius, 0., distance(at, disc.middle));
  if (disc.paint == DULL) color.r = .7;
}
