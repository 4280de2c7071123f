-- Showers pass over the land: streams form, lakes fill, and the water carves gullies. Drag to dig.

local WIDTH, HEIGHT = 960, 540
local CELL = 2
-- Rain would wear the land flat in the end, so it is renewed after this many seconds.
local LIFETIME = 240

scene.set { size = { WIDTH, HEIGHT } }
local land = scene.add("terrain", {
  name = "land",
  grid = { WIDTH / CELL, HEIGHT / CELL },
  noise = { frequency = 2.5 },
  -- All of its water comes from the weather.
  live = { { method = "hydraulic", rain = 0, strength = 0.15, evaporation = 0.0005 } },
  drop_depth = 0.05,
})
local weather = scene.add("weather", {
  clouds = 0.45,
  rain = 1100,
  wind = 45,
  sky = { -160, 240 },
  tint = "#d8dde8",
  onto = "land",
  max_particles = 3000,
})

local function renew()
  land:reset()
  land:erode { method = "rivers", iterations = 50 }
  -- Rivers silt up every hollow, so dig some for the lakes.
  local across, down = land.grid[1] * CELL / WIDTH, land.grid[2] * CELL / HEIGHT
  for _, basin in { { 228, 125, 60 }, { 110, 145, 36 }, { 440, 150, 40 }, { 335, 62, 30 } } do
    local cell = { math.floor(basin[1] * across), math.floor(basin[2] * down) }
    land:brush { cell = cell, radius = basin[3] * across, amount = -0.1 }
  end
end
land:on_start(renew)
scene.every(LIFETIME, renew)

-- It only scales the rain, so that can be set by hand as well.
scene.every(1, function()
  local share = (7 + 4 * math.cos(math.floor(scene.time) / 8)) / 11
  weather.rain *= share / (scene.state.share or 1)
  scene.state.share = share
end)

require("touch").cells(land, 10, function(column: number, row: number)
  land:brush { cell = { column, row }, radius = 10, amount = -0.04 }
end)
