-- Koi under lilies and drifting leaves. Click or drag to ripple the water, and the fish flee.

local helm, touch, water = require("helm"), require("touch"), require("water")

scene.add("image", { source = "pebbles", tint = "#b8e0d090", color = "#0b4448" })
local fish = scene.add("sprites", { name = "fish", shadow = 0.42, shadow_distance = 24 })
local pond = scene.add("ripples", {
  name = "pond",
  rule = "deep",
  cell_size = 3,
  speed = 80,
  damping = 0.7,
  refraction = 0.8,
  caustics = 1.5,
  reflection = 1.2,
})
local leaves = scene.add("sprites", { name = "leaves", on = "pond", shadow = 0.3, shadow_distance = 30 })
local lilies = scene.add("sprites", { name = "lilies", on = "pond", shadow_distance = 36 })

-- Fish

local function stock()
  fish:clear()
  scene.state.fish = {}
  for index = 1, 9 do
    local x, y = (0.15 + 0.7 * math.random()) * scene.width, (0.15 + 0.7 * math.random()) * scene.height
    local koi = { source = "koi", variant = index % 4, size = 85 + 9 * index, x = x, y = y, opacity = 0.96 }
    scene.state.fish[index] = helm.launch(fish, koi, math.random() * 2 * math.pi, 35)
  end
end
fish:on_start(stock)

scene.on("pointer", function(pointer: Pointer)
  if pointer.phase ~= "up" then
    scene.state.fright = { x = pointer.x, y = pointer.y, time = scene.time }
  end
end)

scene.every(1 / 15, function()
  local fright, school = scene.state.fright, scene.state.fish
  for index, koi in school do
    local home_x, home_y = helm.homeward(koi, 110)
    local apart_x, apart_y = helm.apart(koi, school, 150)
    local across = math.cos(koi.heading) + 2.2 * home_x + 1.8 * apart_x
    local down = math.sin(koi.heading) + 2.2 * home_y + 1.8 * apart_y
    local fear = 0
    if fright and scene.time >= fright.time then
      local distance = math.max(math.sqrt((koi.x - fright.x) ^ 2 + (koi.y - fright.y) ^ 2), 1)
      fear = math.clamp(1.6 - distance / 170, 0, 1) * math.exp(-1.5 * (scene.time - fright.time))
      across += 9 * fear * (koi.x - fright.x) / distance
      down += 9 * fear * (koi.y - fright.y) / distance
    end
    local whim, zest = math.noise(scene.time / 3, index + 0.5), math.noise(scene.time / 2, index + 20.5)
    local turning = math.clamp(helm.bearing(koi, across, down) + 1.1 * whim, -1, 1) * (0.9 + 6 * fear)
    helm.steer(fish, koi, 38 + 40 * zest + 330 * fear, turning, 3 + 9 * fear)
  end
end)

-- Lilies, in beds: each has its middle as shares of the scene, and how many pads it has.

local BEDS = { { 0.1, 0.2, 7 }, { 0.9, 0.8, 6 }, { 0.78, 0.1, 2 } }

local function plant()
  lilies:clear()
  for _, bed in BEDS do
    for index = bed[3], 1, -1 do
      local out, around = 62 * math.sqrt(index - 0.8), 2.4 * index + 9 * bed[1]
      local x, y = bed[1] * scene.width + 1.15 * out * math.cos(around), bed[2] * scene.height + 0.9 * out * math.sin(around)
      local variant = if index == 1 then 1 elseif index == 5 then 3 else 2 * (index % 3 // 2)
      local size = if variant % 2 == 1 then 112 else math.random(66, 108)
      local angle = math.random(360)
      lilies:add_sprite { source = "lily", variant = variant, x = x, y = y, size = size, angle = angle, drag = 4 }
    end
  end
end
lilies:on_start(plant)

scene.on_resize(function()
  stock()
  plant()
end)

-- Leaves land with a ring, ride the breeze, and sink from sight.

local LEAF_SECONDS = 24

local function let_fall(age: number)
  local x, y = (0.05 + 0.6 * math.random()) * scene.width, (0.1 + 0.8 * math.random()) * scene.height
  local vx, vy = 7 + 7 * math.random(), 5 * math.random() - 2
  local leaf = leaves:add_sprite {
    source = "leaf",
    variant = math.random(0, 3),
    size = math.random(34, 50),
    x = x + vx * age,
    y = y,
    vx = vx,
    vy = vy,
    angle = math.random(360),
    spin = math.random(-14, 14),
    opacity = math.min(age, 1),
  }
  table.insert(scene.state.leaves, { id = leaf.id, born = scene.time - age })
  if age == 0 then
    pond:drop { x = x, y = y, radius = 12, strength = 2.6 }
  end
end

leaves:on_start(function()
  scene.state.leaves = {}
  for age = 20, 2, -3 do
    let_fall(age)
  end
end)
scene.every(3, function()
  let_fall(0)
end)
scene.every(1 / 15, function()
  for _, leaf in scene.state.leaves do
    local age = scene.time - leaf.born
    leaves:set_sprite { id = leaf.id, opacity = math.clamp(math.min(4 * age, (LEAF_SECONDS - age) / 3), 0, 1) }
  end
  local oldest = scene.state.leaves[1]
  if oldest and scene.time - oldest.born > LEAF_SECONDS then
    leaves:remove_sprite { id = oldest.id }
    table.remove(scene.state.leaves, 1)
  end
end)

-- Water

touch.water(pond, { radius = 13, strength = 4 }, { radius = 7, strength = 0.8 })
pond:on_start(function()
  water.stir(pond, 300, 0.2, 18, 36)
end)
scene.every(0.1, function()
  water.stir(pond, 5, 0.35, 18, 36)
end)
