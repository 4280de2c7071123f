-- A desert that tiles without a seam, where caps of hard rock have outlasted the land around them. Click for a butte.
scene.set { size = { 960, 540 }, seed = 11 }

scene.add("image", { color = "#e9dccb" })
local land = scene.add("terrain", {
  grid = { 512, 512 },
  tileable = true,
  noise = { frequency = 3, warp = 0.25, persistence = 0.45 },
  palette = "desert",
  view = "surface",
  camera = { yaw = 25, pitch = 27, zoom = 1.2 },
  exaggeration = 0.55,
  -- Coarse enough for a software GPU. Raise it on a real one.
  detail = 104,
})

land:on_start(function()
  -- Two level beds of hard rock, with soft slopes below each.
  land:fill("hardness", "max(smoothstep(0.3, 0.36, height), 0.8 * smoothstep(0.02, 0.06, height) * smoothstep(0.2, 0.14, height))")
  land:fill("protect", "0.7 * smoothstep(0.38, 0.44, height)")
  land:fill("height", "0.08 * height + 0.34 * smoothstep(-0.4, 0.08, height)^3 + 0.6 * smoothstep(0.2, 0.38, height)^2")
  land:erode { method = "rivers", strength = 0.6, creep = 0.5 }
  land:erode { method = "thermal", talus = 62, iterations = 10 }
end)

-- It only adds to the angle, so the view can be turned by hand as well.
scene.on_tick(function(dt: number)
  land.camera = { yaw = (land.camera.yaw or 0) + 4 * dt }
end)

scene.on("pointer", function(pointer: Pointer)
  local cell = pointer.phase == "down" and land:pick({ x = pointer.x, y = pointer.y }).cell
  if cell then
    local distance = `sqrt((x - {cell[1]})^2 + (y - {cell[2]})^2) / columns + 0.008 * fbm(x / 9, y / 9, 3)`
    local butte = `0.3 * smoothstep(0.06, 0.02, {distance})^2 + 0.7 * smoothstep(0.028, 0.018, {distance})`
    land:fill("height", `max(1 - height, 0) * ({butte})`, "add")
  end
end)
