return {
  description = "Holds its nodes at offset ± amplitude, by the sign of sin(frequency·t + phase).",
  params = {
    { name = "frequency", default = 25, slider = { 0, 60 }, description = "Radians per second." },
    { name = "amplitude", default = 1, min = -1e9, max = 1e9, slider = { 0, 4 }, description = "Half the swing." },
    { name = "phase", default = 0, slider = { 0, 6.28 }, description = "Radians." },
    { name = "offset", default = 0, min = -1e9, max = 1e9, slider = { -2, 2 }, description = "The middle of the swing." },
  },
  height = function(p: { [string]: number }, t: number): number
    return p.offset + if math.sin(p.frequency * t + p.phase) >= 0 then p.amplitude else -p.amplitude
  end,
}
