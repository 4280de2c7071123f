return {
  description = "Changes the speed of the waves that cross it: a lens or a prism.",
  params = {
    { name = "speed", default = 0.5, min = 0, max = 4, slider = { 0.2, 1 }, description = "A factor: 1 / the refractive index." },
  },
  medium = function(p: { [string]: number }): number
    return p.speed
  end,
}
