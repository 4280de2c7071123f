-- Many slits in a row send waves only a few ways, where sin θ is a whole number of wavelength / spacing. More slits
-- make those beams sharper. Click to start a ring.

local lesson = require("lesson")
local WALL, MIDDLE = 50, lesson.ROWS // 2

local tank = lesson.tank({
  { "slits", default = 4, min = 2, max = 9, description = "How many there are." },
  { "spacing", default = 28, min = 16, max = 40, description = "From one slit to the next, in mm." },
  lesson.wavelength(14, 12, 24),
  lesson.show(),
}, function(values: { [string]: any })
  local slits, cells = math.round(values.slits), {}
  for row = 0, lesson.ROWS - 1 do
    local place = (row - MIDDLE) / values.spacing + (slits - 1) / 2
    if math.abs(place - math.clamp(math.round(place), 0, slits - 1)) > 0.2 then
      table.insert(cells, { WALL, row })
    end
  end
  return {
    show = values.show,
    contrast = 1.8,
    colors = { "#21d19f", "#08131a", "#ffe066" },
    effects = { lesson.plane_wave(4, values.wavelength, 1), { id = "grating", type = "stationary", at = { cells = cells } } },
  }
end)

lesson.splash(tank)
