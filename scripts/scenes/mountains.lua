-- A mountain range that rivers carved out of plain noise, seen from a slowly circling camera.
scene.set { size = { 960, 540 } }
scene.add("image", { source = "sky" })
local land = scene.add("terrain", {
  grid = { 640, 640 },
  noise = { frequency = 1.6, ridged = true },
  view = "surface",
  detail = 128,
  exaggeration = 1.3,
})

scene.on_start(function() land:erode { method = "rivers" } end)

scene.on_tick(function()
  land.camera = { yaw = 25 + 5 * scene.time, pitch = 28 + 4 * math.sin(scene.time / 7), zoom = 1.2 }
end)
