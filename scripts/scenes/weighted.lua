-- The single source, with a mass on one node that the springs must carry. Click or drag to move it.

local lesson = require("lesson")

local tank = lesson.tank({
  { "mass", default = 500, min = 0, max = 1500, description = "Of the ball, in nodes." },
  { "hertz", default = 2.7, min = 1, max = 5, description = "Of the source." },
}, function(values: { [string]: any })
  return {
    grid = { 100, 100 },
    stiffness = 1600,
    damping = 0.2,
    anchor = 6,
    view = "wire",
    contrast = 1.4,
    camera = { yaw = 28, pitch = 33, zoom = 1.02 },
    effects = {
      { id = 1, type = "source", at = { 50, 50 }, hertz = values.hertz, amplitude = 1.8 },
      { id = "ball", type = "weight", at = { 28, 68 }, mass = values.mass },
    },
  }
end)

scene.on("pointer", lesson.on_drag(tank, function(cell: { number })
  if lesson.find(tank, "ball") then
    tank:set_effect { id = "ball", at = cell }
  end
end))
