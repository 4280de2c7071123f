-- Waves run slower through a lens, which bends them to a focus: the nearer, the higher its index. Click or drag to
-- move it.

local lesson = require("lesson")
local COLUMNS, ROWS, SPEED = 320, 180, 60
local RADIUS, THICKNESS = 70, 56

local tank = lesson.tank({
  { "index", default = 1.45, min = 1, max = 2, description = "How many times slower the waves are in the lens." },
  lesson.wavelength(14, 12, 30),
  lesson.show(),
}, function(values: { [string]: any })
  return {
    grid = { COLUMNS, ROWS },
    stiffness = SPEED ^ 2,
    show = values.show,
    contrast = 1,
    colors = { "#19d3c5", "#0b1020", "#ff5c8a" },
    effects = {
      { id = 1, type = "source", at = { line = { 2, 0, 2, ROWS - 1 } }, hertz = lesson.hertz(values.wavelength, SPEED), amplitude = 0.45 },
      { id = "lens", type = "medium", at = { ellipse = { 80, (ROWS - 1) / 2, THICKNESS / 2, RADIUS } }, speed = 1 / values.index },
    },
  }
end)

scene.on("pointer", lesson.on_drag(tank, function(cell: { number })
  if lesson.find(tank, "lens") then
    tank:set_effect { id = "lens", at = { ellipse = { cell[1], cell[2], THICKNESS / 2, RADIUS } } }
  end
end))
