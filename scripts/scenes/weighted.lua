-- The single source, with a mass on one node that the springs must carry. Click or drag to move it.

scene.add("image", { name = "backdrop", color = "#070b18" })
local tank = scene.add("mesh", {
  edges = "absorb",
  damping = 0.2,
  anchor = 6,
  view = "wire",
  contrast = 1.4,
  camera = { yaw = 28, pitch = 33, zoom = 1.02 },
  effects = {
    { type = "sine", at = { 50, 50 }, frequency = 17 },
    { id = "ball", type = "weight", at = { 28, 68 }, mass = 500 },
  },
})

scene.on("pointer", function(pointer: Pointer)
  local cell = pointer.phase ~= "up" and tank:pick({ x = pointer.x, y = pointer.y }).cell
  if cell then
    tank:set_effect { id = "ball", at = cell }
  end
end)
