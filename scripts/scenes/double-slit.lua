-- Straight waves pass two slits, and reinforce each other where sin θ is a whole number of wavelength / separation.
-- Click or drag up and down to move the slits.

local lesson = require("lesson")
local COLUMNS, ROWS, SPEED = 320, 180, 60
local WALL, THICKNESS, SLIT = 60, 3, 7
local NEAREST, FURTHEST = 15, 150

local tank = lesson.tank({
  { "separation", default = 47, min = NEAREST, max = FURTHEST, description = "From one slit to the other, in mm." },
  lesson.wavelength(16, 10, 32),
  lesson.show(),
}, function(values: { [string]: any })
  local half = math.round((values.separation - SLIT) / 2)
  local outer = ROWS / 2 - half - SLIT
  return {
    grid = { COLUMNS, ROWS },
    stiffness = SPEED ^ 2,
    show = values.show,
    contrast = 2.2,
    effects = {
      { id = 1, type = "source", at = { line = { 2, 0, 2, ROWS - 1 } }, hertz = lesson.hertz(values.wavelength, SPEED), amplitude = 0.7 },
      { id = "top", type = "stationary", at = { rect = { WALL, 0, THICKNESS, outer } } },
      { id = "middle", type = "stationary", at = { rect = { WALL, ROWS / 2 - half, THICKNESS, 2 * half } } },
      { id = "bottom", type = "stationary", at = { rect = { WALL, ROWS - outer, THICKNESS, outer } } },
    },
  }
end)

scene.on("pointer", lesson.on_drag(tank, function(cell: { number })
  scene.set { controls = { separation = math.clamp(math.abs(2 * cell[2] + 1 - ROWS), NEAREST, FURTHEST) } }
end))
