-- A chequered flag in gusts of wind, on a transparent background: the water layer's `waves3d` mode. Click for a gust.

-- A water layer moves everything below it, so the flag is all there is.
scene.add("image", { source = "checker", rect = { 150, 90, 660, 360 } })
local wind = scene.add("water", { mode = "waves3d", speed = -5, amplitude = 55, grid = { 64, 36 }, shading = 0.5 })

-- It only scales the wind, so that can be set by hand as well. A change of speed keeps the phase: the cloth never jumps.
scene.every(0.1, function()
  local gust = scene.state.gust or 0
  local strength = 1 + 0.15 * math.sin(0.7 * scene.time) + gust
  local change = strength / (scene.state.strength or 1)
  if wind.mode == "waves3d" then
    wind.speed = math.clamp((wind.speed :: number) * change, -1000, 1000)
    wind.amplitude = math.clamp((wind.amplitude :: number) * change ^ 0.5, -1000, 1000)
  end
  scene.state.strength, scene.state.gust = strength, 0.94 * gust
end)

scene.on("pointer", function(pointer: Pointer)
  if pointer.phase == "down" then
    scene.state.gust = 1.5
  end
end)
