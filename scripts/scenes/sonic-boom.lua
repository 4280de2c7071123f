-- A source that outruns its own waves piles them up in a cone, and nothing is heard ahead of that. Its half angle has
-- sin θ = 1 / Mach. Click to start a ring.

local lesson, traveller = require("lesson"), require("traveller")
local MACH = 1.6

traveller.define()
local tank = lesson.tank({}, function()
  local track = { line = { 0, lesson.ROWS // 2, lesson.COLUMNS - 1, lesson.ROWS // 2 } }
  local jet = { id = "jet", type = "siren", at = track, speed = MACH * lesson.SPEED, length = lesson.COLUMNS, from = 0 }
  return { damping = 0.4, contrast = 1.1, colors = { "#2f9bff", "#0b0d1e", "#ff6a4d" }, effects = { jet } }
end)

local description = "Its speed over that of its waves."
scene.control("mach", { default = MACH, min = 0.5, max = 3, description = description, public = true }, function(mach: any)
  traveller.set_speed(tank, mach * lesson.SPEED)
end)

lesson.splash(tank)
