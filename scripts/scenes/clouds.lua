-- Fair-weather cumulus that drift, swell and fade. Keys: up and down change the cover, left and right the wind.

local function sky(): { number }
  return { 20, math.max(scene.height - 20, 20) }
end

scene.add("image", { source = "sky" })
local weather = scene.add("weather", { clouds = 0.45, wind = 12, sky = sky() })

scene.on_resize(function()
  weather.sky = sky()
end)

scene.on("key", function(press: Key)
  if not press.down then
    return
  elseif press.key == "ArrowUp" or press.key == "ArrowDown" then
    weather.clouds = math.clamp(weather.clouds + (if press.key == "ArrowUp" then 0.1 else -0.1), 0, 1)
  elseif press.key == "ArrowLeft" or press.key == "ArrowRight" then
    weather.wind += if press.key == "ArrowRight" then 10 else -10
  end
end)
