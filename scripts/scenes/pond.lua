-- A pond over pebbles, with a light drip. Click for a ring, or drag for a wake.

-- A see-through tint lets some of the colour behind show, like murk in the water.
scene.add("image", { source = "pebbles", tint = "#f0fffae0", color = "#1a7070" })
local pond = scene.add("ripples", { name = "pond", cell_size = 3, speed = 85, damping = 0.55, caustics = 1.9, reflection = 1.3 })

-- Where each viewer's pointer last was, while it is down.
local pointers: { [number]: { number }? } = {}

scene.on("pointer", function(pointer: Pointer)
  local here, before = { pointer.x, pointer.y }, pointers[pointer.client]
  if pointer.phase == "move" and before then
    pond:stroke { from = before, to = here, radius = 7, strength = 0.8 }
  elseif pointer.phase ~= "up" then
    pond:drop { x = pointer.x, y = pointer.y, radius = 12, strength = 3 }
  end
  pointers[pointer.client] = if pointer.phase == "up" then nil else here
end)

-- A drop bounces, so each falls three times on one spot, ever weaker, and makes a train of rings.
scene.every(0.3, function()
  local drip = scene.state.drip
  if not drip or drip.strength < 0.5 then
    local x, y = math.random() * scene.width, math.random() * scene.height
    drip = { x = x, y = y, radius = math.random(9, 13), strength = 2 }
  end
  pond:drop(drip)
  drip.strength *= 0.6
  scene.state.drip = drip
end)

-- A breeze: wide, shallow dents that keep the light moving between the rings.
local function breeze(dents: number, strength: number)
  for _ = 1, dents do
    local x, y = math.random() * scene.width, math.random() * scene.height
    pond:drop { x = x, y = y, radius = math.random(18, 40), strength = strength * (2 * math.random() - 1) }
  end
end

pond:on_start(function()
  breeze(500, 0.24)
end)
scene.every(0.1, function()
  breeze(10, 0.4)
end)
