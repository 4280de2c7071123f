-- A small scene with every kind of layer, and a script with state and randomness.

scene.set { size = { 48, 32 } }
scene.add("image", { source = "dot.png" })
scene.add("terrain", { grid = { 12, 10 }, live = { { method = "hydraulic" } } })
scene.add("mesh", { grid = { 9, 8 }, view = "wire", effects = { { type = "sine", at = { 3, 3 } } } })
scene.add("water")
local pond = scene.add("ripples", { mask = "dot.png" })
scene.add("weather", { rain = 20, snow = 40, onto = "ripples", max_particles = 200 })
scene.add("image", { name = "extra", visible = false })

scene.every(0.2, function()
  scene.state.drops = (scene.state.drops or 0) + 1
  pond:drop { x = math.random(48), y = math.random(32) }
end)

scene.on("report", function() print(`{scene.state.drops} drops`) end)
