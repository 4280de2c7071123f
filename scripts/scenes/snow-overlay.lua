-- Snow over nothing, to lay over a stream. A click or the event `burst` throws a flurry: at {"x", "y"} if
-- given, with {"count"} flakes. Keys: b bursts, e vaporizes what has settled.

local sky = require("sky")

local function ground(): { number }
  return { scene.height - 6, scene.height }
end

local weather = scene.add("weather", {
  clouds = 0,
  snow = 110,
  sway = 25,
  melt = 0.02,
  ground = ground(),
  max_particles = sky.room_for(110),
})

sky.keep_room(weather)
scene.on_resize(function()
  weather.ground = ground()
end)

local MASSES = { 0.4, 0.8, 1.5, 3, 6 }

type Burst = { x: number?, y: number?, count: number? }

local function burst(data: Burst?)
  local given: Burst = data or {}
  local x = given.x or (0.2 + 0.6 * math.random()) * scene.width
  local count = math.clamp(given.count or 400, 0, weather.max_particles)
  for index, mass in MASSES do
    weather:emit {
      kind = "snow",
      x = x,
      y = given.y or 0.25 * scene.height,
      mass = mass,
      count = (count + #MASSES - index) // #MASSES,
      spread = 200 - 25 * index,
    }
  end
end

scene.on("burst", burst)

scene.on("pointer", function(pointer: Pointer)
  if pointer.phase == "down" then
    burst { x = pointer.x, y = pointer.y }
  end
end)

scene.on("key", function(press: Key)
  if press.down and press.key == "b" then
    burst()
  elseif press.down and press.key == "e" then
    weather:vaporize()
  end
end)
