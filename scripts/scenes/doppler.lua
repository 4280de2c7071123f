-- A moving source crowds its waves ahead of it and stretches them behind. Click to set its speed:
-- from slow at the left to faster than its waves, with a shock cone, at the right.

local COLUMNS, ROWS, WAVE_SPEED = 320, 180, 60
-- It runs on out of sight for a while before it comes round again.
local LAP = COLUMNS + 60

local function column_of(p: { [string]: number }, t: number): number
  return (p.from + p.speed * (t - p.since)) % LAP - 5
end

scene.effect("siren", {
  description = "A shaking force that travels along its nodes.",
  params = {
    { name = "speed", default = 0.5 * WAVE_SPEED, min = 0, max = 200, description = "Cells per second." },
    { name = "frequency", default = 17, slider = { 5, 40 }, description = "Radians per second." },
    { name = "from", default = 60, description = "The column that it was at…" },
    { name = "since", default = 0, description = "…this many seconds after it was added." },
  },
  per_node = true,
  force = function(p: { [string]: number }, t: number, x: number): number?
    local away = (x - column_of(p, t)) / 3
    return if math.abs(away) < 1 then 8000 * (1 - away ^ 2) ^ 2 * math.sin(p.frequency * t) else nil
  end,
})

scene.add("image", { name = "backdrop", color = "#070b18" })
local tank = scene.add("mesh", {
  grid = { COLUMNS, ROWS },
  stiffness = WAVE_SPEED ^ 2,
  edges = "absorb",
  damping = 0.3,
  view = "map",
  colors = { "#7b6cff", "#0b0d1e", "#ffc247" },
  effects = { { id = "siren", type = "siren", at = { rect = { 0, ROWS / 2, COLUMNS, 1 } } } },
})

scene.on("pointer", function(pointer: Pointer)
  local siren = tank.effects[1]
  if pointer.phase == "down" and siren then
    local speed = WAVE_SPEED * (0.1 + 1.4 * math.clamp(pointer.x / scene.width, 0, 1))
    tank:set_effect { id = "siren", speed = speed, from = column_of(siren, scene.time) + 5, since = scene.time }
  end
end)
