-- Leaves tumble through an autumn wood and gather on the ground. Click to throw some. Keys: up and down change
-- how many fall, left and right the wind.

local sky = require("sky")

local function ground(): { number }
  return { 0.78 * scene.height, scene.height + 10 }
end

scene.add("image", { source = "woods" })
local leaves = scene.add("weather", {
  name = "leaves",
  sprite = "leaf",
  size = 2.1,
  clouds = 0,
  snow = 11,
  wind = 34,
  sway = 46,
  ground = ground(),
  max_particles = 500,
})
scene.on_resize(function()
  leaves.ground = ground()
end)

-- Each has a mass of its own, which also picks its look.
local function scatter(count: number, place: () -> (number, number))
  for _ = 1, count do
    local x, y = place()
    leaves:emit { kind = "snow", x = x, y = y, mass = 0.4 + 1.8 * math.random() }
  end
end

leaves:on_start(function()
  scatter(260, function()
    return math.random() * scene.width, (0.8 + 0.22 * math.random()) * scene.height
  end)
end)

scene.on("pointer", function(pointer: Pointer)
  if pointer.phase ~= "up" then
    scatter(if pointer.phase == "down" then 14 else 1, function()
      return pointer.x + math.random(-50, 50), pointer.y + math.random(-40, 40)
    end)
  end
end)
sky.steer(leaves, { parameter = "snow", step = 5, most = 60, wind = 25 })
