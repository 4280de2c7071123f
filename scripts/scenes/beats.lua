-- Two sources of slightly different pitch slide in and out of step. The still lines sweep round, so each place swells
-- and fades as many times a second as the two differ in hertz. Click to start a ring.

local lesson = require("lesson")
local COLUMN, ROW = lesson.COLUMNS // 2, lesson.ROWS // 2

local tank = lesson.tank({
  { "hertz", default = 4, min = 2, max = 6, description = "Of the left source." },
  { "difference", default = 0.4, min = 0, max = 1.5, description = "How many hertz higher the right one is." },
  { "separation", default = 30, min = 4, max = 160, description = "Between the sources, in mm." },
}, function(values: { [string]: any })
  local half = values.separation / 2
  return {
    contrast = 2.8,
    colors = { "#21d19f", "#08131a", "#ffe066" },
    effects = {
      { id = "left", type = "source", at = { COLUMN - half, ROW }, hertz = values.hertz, amplitude = 4 },
      { id = "right", type = "source", at = { COLUMN + half, ROW }, hertz = values.hertz + values.difference, amplitude = 4 },
    },
  }
end)

lesson.splash(tank)
