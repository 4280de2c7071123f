// The right side of && and ||, and the branch of ?: that is not taken, have no effect.
float calls;
bool counted(bool answer) { calls += 1.; return answer; }

void mainImage(out vec4 color, in vec2 at) {
  bool left = at.x < 32., low = at.y < 24.;
  if (left && counted(low)) color.r = 1.;
  if (low || counted(left)) color.g = 1.;
  float picked = left ? (calls += 2.) : float(counted(low) ^^ left);
  for (int i = 0; i < 3 && counted(low); i++, left && counted(true)) picked += .5;
  color.b = (calls + picked) / 20.;
}
