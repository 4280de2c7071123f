-- Two sources in step: still lines fan out where their waves cancel. Click or drag to move the nearer one.

scene.add("image", { name = "backdrop", color = "#070b18" })
local tank = scene.add("mesh", {
  grid = { 120, 96 },
  edges = "absorb",
  damping = 0.05,
  contrast = 2.2,
  relief = 0.8,
  camera = { yaw = -22, pitch = 44, zoom = 1.04 },
  colors = { "#1a0c4e", "#8a3490", "#ffd596" },
  effects = {
    { type = "sine", at = { 50, 24 }, frequency = 24 },
    { type = "sine", at = { 69, 24 }, frequency = 24 },
  },
})

scene.on("pointer", function(pointer: Pointer)
  local cell = pointer.phase ~= "up" and tank:pick({ x = pointer.x, y = pointer.y }).cell
  if not cell then
    return
  end
  local nearest, least = nil, math.huge
  for _, effect in tank.effects do
    local at = effect.at
    local distance = if type(at) == "table" and #at == 2 then (at[1] - cell[1]) ^ 2 + (at[2] - cell[2]) ^ 2 else math.huge
    if distance < least then
      nearest, least = effect, distance
    end
  end
  if nearest then
    tank:set_effect { id = nearest.id, at = cell }
  end
end)
