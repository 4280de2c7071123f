-- Snow drifts up on a meadow at dusk. Click to throw some. Keys: d switches wind and gravity off and
-- on, e vaporizes what has settled, s adds a flurry, c changes the clouds.

local sky = require("sky")

-- Where the picture's meadow begins.
local function far_edge(): number
  return math.round(0.745 * scene.height)
end
local function sky_and_ground(): ({ number }, { number })
  return { -40, 0.35 * scene.height }, { far_edge(), scene.height + 20 }
end

scene.add("image", { source = "meadow" })
local clouds, ground = sky_and_ground()
local weather = scene.add("weather", {
  clouds = 0.85,
  snow = 260,
  wind = 18,
  sway = 22,
  melt = 0.002,
  sky = clouds,
  ground = ground,
  tint = "#d9def2",
  max_particles = sky.room_for(260),
})

sky.keep_room(weather)
scene.on_resize(function()
  weather.sky, weather.ground = sky_and_ground()
end)

-- A first dusting.
weather:on_start(function()
  local edge = far_edge()
  weather:fill("snow", function(_: number, row: number) return if row * 4 > edge then 1.5 else 0 end)
end)

local function flurry(x: number, y: number, spread: number)
  for _, mass in { 0.4, 0.8, 1.5, 2.8 } do
    weather:emit { kind = "snow", x = x, y = y, mass = mass, count = 30, spread = spread }
  end
end

local keys = {
  d = function()
    weather.falling = not weather.falling
  end,
  e = function()
    weather:vaporize()
  end,
  s = function()
    flurry(math.random() * scene.width, 0.2 * scene.height, 110)
  end,
  c = function()
    weather.clouds = if weather.clouds >= 1 then 0 else math.min(weather.clouds + 0.35, 1)
  end,
}

scene.on("key", function(press: Key)
  local act = press.down and keys[string.lower(press.key)]
  if act then
    act()
  end
end)

scene.on("pointer", function(pointer: Pointer)
  if pointer.phase == "down" then
    flurry(pointer.x, pointer.y, 50)
  end
end)
