return {
  description = "Pushes each of its nodes down with mass·gravity.",
  params = {
    { name = "mass", default = 100, min = -1e9, max = 1e9, slider = { 0, 1000 }, description = "A negative one lifts." },
  },
  force = function(p: { [string]: number }): number
    return -p.mass * p.gravity
  end,
}
