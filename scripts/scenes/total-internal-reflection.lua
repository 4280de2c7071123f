-- A beam cannot leave a slow medium once sin θ is over 1 / index: all of it turns back, and only a fringe clings to the
-- far side. Drag the beam to under 42° to let it out.

local lesson = require("lesson")

local tank = lesson.tank({
  { "angle", default = 56, min = 0, max = 70, description = "Of the beam from the upright, in degrees." },
  { "index", default = 1.5, min = 1, max = 2, description = "How many times slower the waves are above." },
  lesson.show(),
}, function(values: { [string]: any })
  local upper_half = { rect = { 0, 0, lesson.COLUMNS, lesson.ROWS / 2 } }
  local glass = { id = "glass", type = "medium", at = upper_half, speed = 1 / values.index }
  return {
    show = values.show,
    contrast = 0.9,
    colors = { "#19d3c5", "#0b1020", "#ff5c8a" },
    effects = lesson.add_beam({ glass }, values.angle, lesson.hertz(18)),
  }
end)

lesson.steer_beam(tank)
