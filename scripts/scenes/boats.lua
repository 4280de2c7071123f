-- Yachts trail real wakes over deep water. Click to set a mark for them to sail round.

local helm, touch, water = require("helm"), require("touch"), require("water")

scene.add("image", { source = "pebbles", tint = "#70d8ff38", color = "#0d6a94" })
local sea = scene.add("ripples", {
  name = "sea",
  rule = "deep",
  cell_size = 3,
  speed = 53,
  damping = 0.4,
  reflection = 1.6,
  caustics = 1.2,
  glint = 1.3,
})
local boats = scene.add("sprites", { name = "boats", on = "sea", shadow = 0.3 })

local SPEED = 58

local function launch()
  boats:clear()
  scene.state.boats = {}
  for index = 1, 3 do
    local around = 2 * math.pi * index / 3
    local x, y = (0.5 + 0.3 * math.cos(around)) * scene.width, (0.5 + 0.25 * math.sin(around)) * scene.height
    local yacht = { source = "boat", variant = index, size = 66, x = x, y = y, wake = 0.7, buoyancy = 0 }
    scene.state.boats[index] = helm.launch(boats, yacht, around + math.pi / 2, SPEED)
  end
  -- A dinghy adrift, which the wakes rock.
  boats:add_sprite { source = "boat", size = 46, angle = -30, spin = 3, buoyancy = 0.4 }
end
boats:on_start(launch)
scene.on_resize(launch)

touch.water(sea, { radius = 11, strength = 4 }, { radius = 7, strength = 0.8 })
scene.on("pointer", function(pointer: Pointer)
  scene.state.mark = { x = pointer.x, y = pointer.y, time = scene.time }
end)

scene.every(1 / 15, function()
  local mark, fleet = scene.state.mark, scene.state.boats
  for index, boat in fleet do
    local home_x, home_y = helm.homeward(boat, 170)
    local apart_x, apart_y = helm.apart(boat, fleet, 210)
    local across = math.cos(boat.heading) + 4 * home_x + 3 * apart_x
    local down = math.sin(boat.heading) + 4 * home_y + 3 * apart_y
    if mark and math.abs(scene.time - mark.time) < 12 then
      local distance = math.max(math.sqrt((mark.x - boat.x) ^ 2 + (mark.y - boat.y) ^ 2), 120)
      across += 2 * (mark.x - boat.x) / distance
      down += 2 * (mark.y - boat.y) / distance
    end
    local turning = helm.bearing(boat, across, down) + 0.3 * math.noise(scene.time / 5, index + 0.5)
    helm.steer(boats, boat, SPEED, math.clamp(turning, -0.6, 0.6), 2)
  end
end)

sea:on_start(function()
  water.stir(sea, 300, 0.12, 14, 30)
end)
scene.every(0.1, function()
  water.stir(sea, 5, 0.2, 14, 30)
end)
