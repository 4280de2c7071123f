-- The effect `siren`: a force that travels along a row, and keeps its place when its speed is changed.

local traveller = {}

-- It runs on out of sight for this many cells before it comes round again.
local UNSEEN = 60
-- In cells.
local RADIUS = 3

local function column_of(p: { [string]: number }, t: number): number
  return (p.from + p.speed * (t - p.since)) % (p.length + UNSEEN) - 5
end

function traveller.define()
  scene.effect("siren", {
    description = "A shaking force that travels along its nodes.",
    params = {
      { name = "speed", default = 30, min = 0, max = 400, description = "Cells per second." },
      { name = "frequency", default = 17, slider = { 5, 40 }, description = "Radians per second." },
      { name = "length", default = 320, min = 1, description = "The columns that it crosses." },
      { name = "from", default = 60, description = "The column that it was at…" },
      { name = "since", default = 0, description = "…at this time." },
    },
    clock = "scene",
    per_node = true,
    force = function(p: { [string]: number }, t: number, x: number): number?
      local away = (x - column_of(p, t)) / RADIUS
      return if math.abs(away) < 1 then 8000 * (1 - away ^ 2) ^ 2 * math.cos(p.frequency * t) else nil
    end,
  })
end

function traveller.set_speed(tank: any, speed: number)
  for _, siren in tank.effects do
    if siren.type == "siren" and siren.speed ~= speed then
      tank:set_effect { id = siren.id, speed = speed, from = column_of(siren, scene.time) + 5, since = scene.time }
    end
  end
end

return traveller
