-- A chequered flag in gusts of wind, on a transparent background: the water layer's `waves3d` mode.

-- A water layer moves everything below it, so the flag is all there is.
scene.add("image", { source = "checker", rect = { 150, 90, 660, 360 } })
local wind = scene.add("water", { mode = "waves3d", speed = -5, amplitude = 55, grid = { 64, 36 }, shading = 0.5 })

-- A change of speed keeps the phase, so the cloth never jumps.
scene.every(0.25, function()
  wind.speed = -5 - 1.5 * math.sin(0.7 * scene.time)
end)
