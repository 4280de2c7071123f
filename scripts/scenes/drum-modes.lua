-- A round drum rings in patterns with still diameters and still circles. Their frequencies follow the zeros of Bessel's
-- functions and are no whole multiples of the lowest, which is why a drum has no clear pitch. Click for the next pattern.

local SIDE, RADIUS, SPEED = 111, 52, 50
local MIDDLE = (SIDE - 1) / 2
-- For each count of still diameters, the zeros of that Bessel function.
local ZEROS = { [0] = { 2.4048, 5.5201, 8.6537 }, { 3.8317, 7.0156, 10.1735 }, { 5.1356, 8.4172, 11.6198 }, { 6.3802, 9.7610, 13.0152 } }

local function bessel(order: number, x: number): number
  local sum = 0
  for step = 0.5, 15.5 do
    sum += math.cos(order * math.pi * step / 16 - x * math.sin(math.pi * step / 16))
  end
  return sum / 16
end

scene.add("image", { name = "backdrop", color = "#070b18" })
local drum = scene.add("mesh", {
  grid = { SIDE, SIDE },
  stiffness = SPEED ^ 2,
  damping = 0,
  anchor = 0,
  unit = "mm",
  relief = 2.6,
  contrast = 1.1,
  camera = { yaw = 20, pitch = 42, zoom = 1.05 },
  colors = { "#1a0c4e", "#8a3490", "#ffd596" },
  effects = { { id = "rim", type = "stationary", at = { outside = { circle = { MIDDLE, MIDDLE, RADIUS - 0.4 } } } } },
})

local function strike()
  local diameters, circles = scene.state.diameters or 2, scene.state.circles or 1
  drum:fill("height", function(column: number, row: number): number
    local x, y = column - MIDDLE, row - MIDDLE
    local share = math.sqrt(x * x + y * y) / RADIUS
    return if share < 1 then bessel(diameters, ZEROS[diameters][circles + 1] * share) * math.cos(diameters * math.atan2(y, x)) else 0
  end)
end

local function declare_count(name: string, default: number, most: number, description: string)
  scene.control(name, { default = default, min = 0, max = most, description = description, public = true }, function(value: any)
    if math.round(value) ~= (scene.state[name] or default) then
      scene.state[name] = math.round(value)
      strike()
    end
  end)
end

drum:on_start(strike)
declare_count("diameters", 2, 3, "How many lines across the drum stay still.")
declare_count("circles", 1, 2, "How many circles stay still, besides the rim.")

scene.on("pointer", function(pointer: Pointer)
  if pointer.phase == "down" then
    local pattern = 4 * math.round(scene.controls.circles) + math.round(scene.controls.diameters) + 1
    scene.set { controls = { diameters = pattern % 4, circles = pattern // 4 % 3 } }
  end
end)
