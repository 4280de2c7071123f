-- One node of a spring mesh swings up and down, and rings spread from it. Click to pluck the mesh.

scene.add("image", { name = "backdrop", color = "#070b18" })
local tank = scene.add("mesh", {
  edges = "absorb",
  damping = 0.2,
  contrast = 1.4,
  relief = 1.3,
  camera = { yaw = 28, pitch = 33, zoom = 1.02 },
  effects = { { type = "sine", at = { 50, 50 }, frequency = 17 } },
})

scene.on("pointer", function(pointer: Pointer)
  local cell = pointer.phase == "down" and tank:pick({ x = pointer.x, y = pointer.y }).cell
  if cell then
    tank:poke { cell = cell, amount = 2, radius = 8 }
  end
end)
