-- Two sources in step: still lines fan out where their waves cancel. Click or drag to move the nearer one.

local lesson = require("lesson")

local tank = lesson.tank({
  { "hertz", default = 3.8, min = 1.5, max = 5, description = "Of both sources." },
  { "phase", default = 0, min = 0, max = 360, description = "How far the second is ahead, in degrees." },
}, function(values: { [string]: any })
  return {
    grid = { 120, 96 },
    stiffness = 1600,
    view = "surface",
    contrast = 2.2,
    relief = 0.8,
    camera = { yaw = -22, pitch = 44, zoom = 1.04 },
    colors = { "#1a0c4e", "#8a3490", "#ffd596" },
    effects = {
      { id = 1, type = "source", at = { 50, 24 }, hertz = values.hertz, amplitude = 1.3 },
      { id = 2, type = "source", at = { 69, 24 }, hertz = values.hertz, amplitude = 1.3, phase = math.rad(values.phase) },
    },
  }
end)

scene.on("pointer", lesson.on_drag(tank, function(cell: { number })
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
end))
