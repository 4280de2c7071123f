-- A swimming pool in the sun, with caustics on its tiles. Click to splash.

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

-- Many wide, shallow dents add up to a swell with no rings to be seen.
local function stir(dents: number, strength: number)
  for _ = 1, dents do
    pool:drop {
      x = math.random() * scene.width,
      y = math.random() * scene.height,
      radius = math.random(17, 38),
      strength = strength * (2 * math.random() - 1),
    }
  end
end

pool:on_start(function()
  stir(900, 0.22)
end)
scene.on_tick(function()
  stir(6, 0.17)
end)

scene.on("pointer", function(pointer: Pointer)
  pool:drop { x = pointer.x, y = pointer.y, radius = 16, strength = if pointer.phase == "down" then 4 else 0.6 }
end)
