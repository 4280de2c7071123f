-- A moving source crowds its waves ahead of it and stretches them behind. Click to set its speed:
-- from slow at the left to faster than its waves, with a shock cone, at the right.

local lesson, traveller = require("lesson"), require("traveller")
local COLUMNS, ROWS, WAVE_SPEED = 320, 180, 60

traveller.define()
local tank = lesson.tank({}, function()
  return {
    grid = { COLUMNS, ROWS },
    stiffness = WAVE_SPEED ^ 2,
    damping = 0.3,
    colors = { "#7b6cff", "#0b0d1e", "#ffc247" },
    effects = { { id = "siren", type = "siren", at = { line = { 0, ROWS / 2, COLUMNS - 1, ROWS / 2 } } } },
  }
end)

local description = "The source's speed over that of its waves."
scene.control("mach", { default = 0.5, min = 0, max = 1.5, description = description, public = true }, function(mach: any)
  traveller.set_speed(tank, mach * WAVE_SPEED)
end)

scene.on("pointer", function(pointer: Pointer)
  if pointer.phase == "down" then
    scene.set { controls = { mach = 0.1 + 1.4 * math.clamp(pointer.x / scene.width, 0, 1) } }
  end
end)
