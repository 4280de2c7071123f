// The colours on which the terrain's painting and the view around it must agree.

const DEEP_WATER = vec3f(0.06, 0.24, 0.42);
const HAZE = vec3f(0.72, 0.81, 0.90);
