-- Fair-weather cumulus that drift, swell and fade. Click for a shower. Keys: up and down change the cover, left and
-- right the wind.

local sky = require("sky")

local function band(): { number }
  return { 20, math.max(scene.height - 20, 20) }
end

scene.add("image", { source = "sky" })
local weather = scene.add("weather", { clouds = 0.45, wind = 12, sky = band() })

scene.on_resize(function()
  weather.sky = band()
end)

sky.steer(weather, { parameter = "clouds", step = 0.1, most = 1, wind = 10 })

scene.on("pointer", function(pointer: Pointer)
  if pointer.phase ~= "up" then
    local count = if pointer.phase == "down" then 300 else 30
    weather:emit { kind = "rain", x = pointer.x, y = pointer.y, mass = 2, count = count, spread = 70 }
  end
end)
