-- A swimming pool in the sun, with caustics on its tiles. Click to splash, or drag for a wake.

local touch, water = require("touch"), require("water")

scene.add("image", { source = "tiles" })
local pool = scene.add("ripples", {
  name = "pool",
  cell_size = 3,
  speed = 45,
  damping = 0.2,
  edges = "free",
  -- Deep water bends light far enough to bring it to a focus.
  refraction = 1.7,
  caustics = 3.4,
  reflection = 0.5,
})

pool:on_start(function()
  water.stir(pool, 900, 0.22, 17, 38)
end)
scene.on_tick(function()
  water.stir(pool, 6, 0.17, 17, 38)
end)

touch.water(pool, { radius = 16, strength = 4 }, { radius = 12, strength = 1.2 })
