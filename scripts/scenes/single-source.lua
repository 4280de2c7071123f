-- One node of a spring mesh is shaken, and rings spread from it: the faster, the closer together. Click to pluck the
-- mesh.

local lesson = require("lesson")

local tank = lesson.tank({ { "hertz", default = 2.7, min = 1, max = 5, description = "Of the source." } }, function(values: { [string]: any })
  return {
    grid = { 100, 100 },
    stiffness = 1600,
    damping = 0.2,
    anchor = 0.1,
    view = "surface",
    contrast = 1.4,
    relief = 1.3,
    camera = { yaw = 28, pitch = 33, zoom = 1.02 },
    effects = { { id = 1, type = "source", at = { 50, 50 }, hertz = values.hertz, amplitude = 1.8 } },
  }
end)

scene.on("pointer", function(pointer: Pointer)
  local cell = pointer.phase == "down" and tank:pick({ x = pointer.x, y = pointer.y }).cell
  if cell then
    tank:poke { cell = cell, amount = 2, radius = 8 }
  end
end)
