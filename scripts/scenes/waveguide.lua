-- The same waves enter three channels, 56, 28 and 18 mm wide. The narrower the channel, the longer they are stretched,
-- and none can travel one that is under half a wavelength wide. Drag right for longer waves.

local lesson = require("lesson")
-- The rows of the walls on each side of a channel.
local CHANNELS = { { 36, 92 }, { 140, 168 }, { 216, 234 } }

local tank = lesson.tank({ lesson.wavelength(40, 20, 130), lesson.show() }, function(values: { [string]: any })
  local effects, top = { lesson.plane_wave(40, values.wavelength, 0.5) }, 0
  for index = 1, #CHANNELS + 1 do
    local channel = CHANNELS[index] or { lesson.ROWS - 1, 0 }
    table.insert(effects, { id = `wall-{index}`, type = "stationary", at = { rect = { 0, top, lesson.COLUMNS, channel[1] - top + 1 } } })
    top = channel[2]
  end
  return { show = values.show, damping = 0.15, effects = effects }
end)

lesson.steer(tank, "wavelength", 20, 130, function(column: number, _: number)
  return 20 + 110 * column / lesson.COLUMNS
end)
