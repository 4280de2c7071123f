-- Refraction: a beam bends towards the upright as it enters a slower medium, and its waves crowd together. The sines
-- of its two angles differ by the refractive index. Drag to turn the beam.

local lesson = require("lesson")

local tank = lesson.tank({
  { "angle", default = 45, min = 0, max = 70, description = "Of the beam from the upright, in degrees." },
  { "index", default = 1.5, min = 1, max = 2.2, description = "How many times slower the waves are below." },
  lesson.show(),
}, function(values: { [string]: any })
  local lower_half = { rect = { 0, lesson.ROWS / 2, lesson.COLUMNS, lesson.ROWS / 2 } }
  local glass = { id = "glass", type = "medium", at = lower_half, speed = 1 / values.index }
  return { show = values.show, contrast = 1.9, effects = lesson.add_beam({ glass }, values.angle, lesson.hertz(18)) }
end)

lesson.steer_beam(tank)
