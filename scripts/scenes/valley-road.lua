-- A road winds up a valley. It is protected, so the rivers that carve the hills leave it as it was built. Drag to dig.
scene.set { size = { 960, 540 }, seed = 2 }

scene.add("image", { color = "#c3d6e8" })
local land = scene.add("terrain", {
  grid = { 640, 480 },
  noise = { frequency = 3, ridged = true, warp = 0.2 },
  show_masks = true,
  view = "surface",
  camera = { yaw = 60, pitch = 38, zoom = 1.2 },
  -- Coarse enough for a software GPU. Raise it on a real one.
  detail = 112,
})

-- Places are shares of the map's width, so that any grid shows the same valley.
local ALONG = "(x / columns)"
local FLOOR = `(0.5 * rows / columns + 0.07 * sin(7 * {ALONG}))`
local FROM_FLOOR = `(y / columns - {FLOOR})`
local FROM_ROAD = `(abs({FROM_FLOOR} - 0.04 - 0.016 * sin(31 * {ALONG})) / sqrt(1 + (0.49 * cos(7 * {ALONG}) + 0.5 * cos(31 * {ALONG}))^2))`
local CLIMB = `(0.3 * {ALONG})`

land:on_start(function()
  land:fill("height", `{CLIMB} + smoothstep(-0.02, 0.36, abs({FROM_FLOOR})) * (1.25 + 0.75 * height) + 0.03 * height`)
  -- The road is level from side to side, and its banks ease into the hill.
  land:fill("height", `lerp({CLIMB} + 0.07, height, smoothstep(0.004, 0.03, {FROM_ROAD}))`)
  land:fill("protect", `smoothstep(0.0052, 0.0032, {FROM_ROAD})`)
  land:erode { method = "rivers" }
end)

-- It only adds to the angle, so the view can be turned by hand as well.
scene.on_tick(function(dt: number)
  land.camera = { yaw = (land.camera.yaw or 0) + 4 * dt }
end)

scene.on("pointer", function(pointer: Pointer)
  local cell = pointer.phase ~= "up" and land:pick({ x = pointer.x, y = pointer.y }).cell
  if cell then
    local continues = pointer.phase == "move"
    land:brush { cell = cell, radius = land.grid[1] / 22, amount = if continues then -0.05 else -0.4, continues = continues }
  end
end)
