-- A parabola gathers straight waves at its focus, one focal length in front of its middle. Put the source at the focus,
-- and it sends straight waves out. Click to start a ring.

local lesson = require("lesson")
local VERTEX, MIDDLE, REACH, THICKNESS = 400, lesson.ROWS // 2, 120, 4

local tank = lesson.tank({
  { "focal_length", default = 70, min = 35, max = 160, description = "From the mirror to its focus, in mm." },
  { "source", default = "far away", choices = { "far away", "at the focus" }, description = "Where the waves come from." },
  lesson.wavelength(16, 10, 32),
  lesson.show(),
}, function(values: { [string]: any })
  local corners = {}
  for aside = -REACH, REACH, REACH / 12 do
    local column = VERTEX - aside ^ 2 / (4 * values.focal_length)
    table.insert(corners, 1, { column + THICKNESS, MIDDLE + aside })
    table.insert(corners, { column, MIDDLE + aside })
  end
  local source = lesson.plane_wave(100, values.wavelength, 0.3)
  if values.source == "at the focus" then
    source.at, source.amplitude = { VERTEX - values.focal_length, MIDDLE }, 9
  end
  return {
    show = values.show,
    contrast = 1.4,
    colors = { "#7b6cff", "#0b0d1e", "#ffc247" },
    effects = { source, { id = "mirror", type = "stationary", at = { polygon = corners } } },
  }
end)

lesson.splash(tank)
