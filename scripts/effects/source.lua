-- Twice the impedance of the default mesh, on which a straight source then makes waves `amplitude` high.
local STRENGTH = 80

return {
  description = "Pushes its nodes with a sine, in step with every source like it. Waves pass through it.",
  params = {
    { name = "hertz", default = 4, min = 0, max = 1e4, slider = { 0.5, 8 }, description = "Waves per second." },
    { name = "amplitude", default = 1, min = -1e4, max = 1e4, slider = { 0, 4 }, description = "How hard it pushes." },
    { name = "phase", default = 0, slider = { 0, 6.28 }, description = "Radians." },
  },
  clock = "scene",
  soft = true,
  force = function(p: { [string]: number }, t: number): number
    local frequency = 2 * math.pi * p.hertz
    return STRENGTH * frequency * p.amplitude * math.sin(frequency * t + p.phase)
  end,
}
