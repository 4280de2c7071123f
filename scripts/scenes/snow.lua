-- Snow drifts up on a meadow at dusk. Click to throw some. Keys: d switches wind and gravity off and
-- on, e vaporizes what has settled, s adds a flurry, c changes the clouds.

local WIDTH, HEIGHT = scene.width, scene.height
-- Where the picture's meadow begins.
local FAR_EDGE = math.round(0.745 * HEIGHT)

scene.add("image", { source = "meadow" })
local weather = scene.add("weather", {
  clouds = 0.85,
  snow = 260,
  wind = 18,
  sway = 22,
  melt = 0.002,
  sky = { -40, 0.35 * HEIGHT },
  ground = { FAR_EDGE, HEIGHT + 20 },
  tint = "#d9def2",
  max_particles = 6000,
})

-- A first dusting.
scene.on_start(function()
  weather:fill("snow", function(_, row) return if row * 4 > FAR_EDGE then 1.5 else 0 end)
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
    flurry(math.random() * WIDTH, 0.2 * HEIGHT, 110)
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
