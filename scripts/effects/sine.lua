return {
  description = "Holds its nodes at offset + amplitude·decay^t·sin(frequency·t + phase).",
  params = {
    { name = "frequency", default = 25, slider = { 0, 60 }, description = "Radians per second." },
    { name = "amplitude", default = 1, min = -1e9, max = 1e9, slider = { 0, 4 }, description = "Half the swing." },
    { name = "phase", default = 0, slider = { 0, 6.28 }, description = "Radians." },
    { name = "offset", default = 0, min = -1e9, max = 1e9, slider = { -2, 2 }, description = "The middle of the swing." },
    { name = "decay", default = 1, min = 0, slider = { 0, 1 }, description = "The share of the swing left after a second." },
  },
  height = function(p: { [string]: number }, t: number): number
    return p.offset + p.amplitude * p.decay ^ t * math.sin(p.frequency * t + p.phase)
  end,
}
