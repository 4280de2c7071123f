-- Straight waves spread out behind a slit. The narrower it is, the wider they fan: the first still lines lie where
-- sin θ = wavelength / width. Drag up and down to change the width.

local lesson = require("lesson")
local WALL, MIDDLE = 70, lesson.ROWS // 2

local tank = lesson.tank({
  { "width", default = 44, min = 8, max = 120, description = "Of the slit, in mm." },
  lesson.wavelength(16, 10, 40),
  lesson.show(),
}, function(values: { [string]: any })
  local half = math.round(values.width / 2)
  return {
    show = values.show,
    contrast = 1.5,
    effects = {
      lesson.plane_wave(4, values.wavelength, 1),
      { id = "top", type = "stationary", at = { line = { WALL, 0, WALL, MIDDLE - half } } },
      { id = "bottom", type = "stationary", at = { line = { WALL, MIDDLE + half, WALL, lesson.ROWS - 1 } } },
    },
  }
end)

lesson.steer(tank, "width", 8, 120, function(_: number, row: number)
  return 2 * math.abs(row - MIDDLE)
end)
