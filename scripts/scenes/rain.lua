-- Rain on a lake, seen from its shore. Click the water to splash. Keys: up and down change the rain,
-- left and right the wind.

local WIDTH, HEIGHT = scene.width, scene.height
local CELL, SQUASH = 3, 0.4
-- Where the picture's water begins, and the height of its near bank at `across`, 0 to 1.
local FAR_SHORE = math.round(0.56 * HEIGHT)
local function near_shore(across: number): number
  return (0.86 + 0.7 * across * across + 0.1 * across) * HEIGHT
end

scene.add("image", { source = "lakeside" })
local lake = scene.add("ripples", {
  name = "lake",
  cell_size = CELL,
  squash = SQUASH,
  speed = 50,
  damping = 3.4,
  refraction = 0.6,
  reflection = 0.9,
  glint = 0,
  caustics = 0.7,
})
local weather = scene.add("weather", {
  clouds = 0.92,
  rain = 480,
  wind = 70,
  sky = { -30, 0.35 * HEIGHT },
  ground = { FAR_SHORE - 30, HEIGHT },
  onto = "lake",
  max_particles = 4000,
})

scene.on_start(function()
  lake:fill("mask", function(column, row)
    local x, y = (column + 0.5) * CELL, (row + 0.5) * CELL * SQUASH
    return if y > FAR_SHORE + 2 and y < near_shore(x / WIDTH) - 6 then 1 else 0
  end)
  -- Waves that are slower far away make smaller rings there, as perspective would.
  lake:fill("medium", function(_, row)
    return math.clamp(0.35 + 0.65 * (row * CELL * SQUASH - FAR_SHORE) / (HEIGHT - FAR_SHORE), 0, 1)
  end)
end)

scene.on("pointer", function(pointer: Pointer)
  if pointer.phase == "down" then
    lake:drop { x = pointer.x, y = pointer.y, radius = 14, strength = 3 }
  end
end)

scene.on("key", function(press: Key)
  if not press.down then
    return
  elseif press.key == "ArrowUp" or press.key == "ArrowDown" then
    weather.rain = math.clamp(weather.rain + (if press.key == "ArrowUp" then 100 else -100), 0, 3000)
  elseif press.key == "ArrowLeft" or press.key == "ArrowRight" then
    weather.wind += if press.key == "ArrowRight" then 30 else -30
  end
end)
