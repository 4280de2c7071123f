-- Two sources in step: still lines fan out where their waves cancel. Click or drag to move the nearer one.

scene.add("image", { name = "backdrop", color = "#070b18" })
local tank = scene.add("mesh", {
  grid = { 240, 240 },
  stiffness = 3600,
  edges = "absorb",
  damping = 0.05,
  contrast = 1.6,
  relief = 1.3,
  camera = { yaw = 0, pitch = 52, zoom = 1.75 },
  effects = {
    { type = "sine", at = { 98, 120 }, frequency = 21 },
    { type = "sine", at = { 141, 120 }, frequency = 21 },
  },
})

scene.on("pointer", function(pointer)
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
