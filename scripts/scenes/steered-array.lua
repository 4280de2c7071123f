-- A row of sources that never moves sends a beam any way, just by each lagging behind its neighbour. Space them more
-- than half a wavelength apart, and a second beam can appear. Click or drag to aim the beam.

local lesson = require("lesson")
local COUNT, COLUMN, WAVELENGTH = 12, 24, 16

local tank = lesson.tank({
  { "angle", default = 15, min = -60, max = 60, description = "Of the beam, in degrees downwards." },
  { "spacing", default = 8, min = 4, max = 22, description = `Between the sources, in mm. The waves are {WAVELENGTH} long.` },
  lesson.show(),
}, function(values: { [string]: any })
  local effects = {}
  for index = 1, COUNT do
    local aside = math.round((index - (COUNT + 1) / 2) * values.spacing)
    table.insert(effects, {
      id = index,
      type = "source",
      at = { COLUMN, lesson.ROWS // 2 + aside },
      hertz = lesson.hertz(WAVELENGTH),
      amplitude = 3,
      phase = -2 * math.pi * aside * math.sin(math.rad(values.angle)) / WAVELENGTH,
    })
  end
  return { show = values.show, contrast = 2.4, colors = { "#7b6cff", "#0b0d1e", "#ffc247" }, effects = effects }
end)

lesson.steer(tank, "angle", -60, 60, function(column: number, row: number)
  return math.deg(math.atan2(row - lesson.ROWS // 2, column - COLUMN))
end)
