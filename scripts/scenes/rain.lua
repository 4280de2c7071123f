-- Rain on a lake, seen from its shore. Click the water to splash. Keys: up and down change the rain,
-- left and right the wind.

local sky, touch = require("sky"), require("touch")

-- Where the picture's water begins, in pixels; and where its near bank is at `across`, both 0 to 1.
local function far_shore(): number
  return math.round(0.56 * scene.height)
end
local function near_shore(across: number): number
  return 0.86 + 0.7 * across * across + 0.1 * across
end
local function sky_and_ground(): ({ number }, { number })
  return { -30, 0.35 * scene.height }, { far_shore() - 30, scene.height }
end

scene.add("image", { source = "lakeside" })
local lake = scene.add("ripples", {
  name = "lake",
  cell_size = 3,
  squash = 0.4,
  speed = 50,
  damping = 3.4,
  refraction = 0.6,
  reflection = 0.9,
  glint = 0,
  caustics = 0.7,
})
local clouds, ground = sky_and_ground()
local weather = scene.add("weather", {
  clouds = 0.92,
  rain = 480,
  wind = 70,
  sky = clouds,
  ground = ground,
  onto = "lake",
  max_particles = 4000,
})

scene.on_resize(function()
  weather.sky, weather.ground = sky_and_ground()
end)

lake:on_start(function()
  local across, down, shore = lake.cell_size, lake.cell_size * lake.squash, far_shore()
  local width, height = scene.width, scene.height
  lake:fill("mask", function(column: number, row: number)
    local x, y = (column + 0.5) * across, (row + 0.5) * down
    return if y > shore + 2 and y < near_shore(x / width) * height - 6 then 1 else 0
  end)
  -- Waves that are slower far away make smaller rings there, as perspective would.
  lake:fill("medium", function(_: number, row: number)
    return math.clamp(0.35 + 0.65 * (row * down - shore) / math.max(height - shore, 1), 0, 1)
  end)
end)

touch.water(lake, { radius = 14, strength = 3 }, { radius = 9, strength = 1.5 })
sky.steer(weather, { parameter = "rain", step = 100, most = 3000, wind = 30 })
