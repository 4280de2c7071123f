-- A mountain island that rivers carved out of noise, seen from a slowly circling camera. Drag to raise land.
scene.set { size = { 960, 540 }, seed = 5 }

scene.add("image", { color = "#b8cfe6" })
local land = scene.add("terrain", {
  grid = { 640, 640 },
  noise = { frequency = 3, ridged = true },
  sea_level = 0.85,
  view = "surface",
  camera = { yaw = 25, pitch = 20, zoom = 1.55 },
  ocean = true,
  exaggeration = 2.05,
  -- Coarse enough for a software GPU. Raise it on a real one.
  detail = 104,
})

land:on_start(function()
  local columns, rows = land.grid[1], land.grid[2]
  local from_middle = `((x - {columns // 2})^2 + (y - {rows // 2})^2) / {0.63 * math.min(columns, rows)}^2`
  land:fill("height", `2.5 * max(1 - {from_middle}, 0)^2`, "add")
  -- Snow lies by the share of the greatest height, so a lower summit leaves more of it.
  land:fill("height", "min(height, 2.3 + 0.35 * (height - 2.3))")
  land:erode { method = "rivers", strength = 1.1 }
end)

-- It only adds to the angle, so the view can be turned by hand as well.
scene.on_tick(function(dt: number)
  land.camera = { yaw = (land.camera.yaw or 0) + 5 * dt }
end)

scene.on("pointer", function(pointer: Pointer)
  local cell = pointer.phase ~= "up" and land:pick({ x = pointer.x, y = pointer.y }).cell
  if cell then
    land:brush { cell = cell, continues = pointer.phase == "move" }
  end
end)
