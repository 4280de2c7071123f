-- A clap at one focus of an ellipse gathers again at the other, all at once: every path by way of the wall is as long
-- as the room. Click to clap anywhere else.

local lesson = require("lesson")
local COLUMN, ROW, DOWN = lesson.COLUMNS // 2, lesson.ROWS // 2, 122

scene.effect("clap", {
  description = "One short push and pull, again and again.",
  params = { { name = "every", default = 8, min = 1, max = 60, description = "Seconds between claps." } },
  force = function(p: { [string]: number }, t: number): number
    local late = (t % p.every - 0.2) / 0.05
    return -20000 * late * math.exp(-late ^ 2)
  end,
})

local tank = lesson.tank({
  { "length", default = 340, min = 2 * DOWN, max = 460, description = "Of the room, in mm. The shortest is a circle." },
  { "every", default = 8, min = 2, max = 20, description = "Seconds between claps." },
}, function(values: { [string]: any })
  local across = values.length / 2
  local focus = math.sqrt(across ^ 2 - DOWN ^ 2)
  return {
    damping = 0.5,
    edges = "fixed",
    contrast = 2.5,
    effects = {
      { id = "wall", type = "stationary", at = { outside = { ellipse = { COLUMN, ROW, across, DOWN } } } },
      { id = "clap", type = "clap", at = { circle = { COLUMN - focus, ROW, 1.5 } }, every = values.every },
    },
  }
end)

lesson.splash(tank)
