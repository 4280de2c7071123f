-- A pond over pebbles, with a light drip. Click for a ring, or drag for a wake.

local touch, water = require("touch"), require("water")

-- A see-through tint lets some of the colour behind show, like murk in the water.
scene.add("image", { source = "pebbles", tint = "#f0fffae0", color = "#1a7070" })
local pond = scene.add("ripples", { name = "pond", cell_size = 3, speed = 85, damping = 0.55, caustics = 1.9, reflection = 1.3 })

touch.water(pond, { radius = 12, strength = 3 }, { radius = 7, strength = 0.8 })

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

-- A breeze keeps the light moving between the rings.
pond:on_start(function()
  water.stir(pond, 500, 0.24, 18, 40)
end)
scene.every(0.1, function()
  water.stir(pond, 10, 0.4, 18, 40)
end)
