-- Straight waves pass two slits and interfere behind them. Click or drag up and down to move the slits.

local COLUMNS, ROWS = 320, 180
local WALL, THICKNESS, SLIT = 60, 3, 7

scene.add("image", { name = "backdrop", color = "#070b18" })
local tank = scene.add("mesh", {
  grid = { COLUMNS, ROWS },
  stiffness = 3600,
  edges = "absorb",
  damping = 0.05,
  view = "map",
  contrast = 2.2,
  effects = {
    -- A force, unlike a held row of nodes, lets the waves that the wall sends back pass through it.
    { type = "equation", at = { rect = { 2, 0, 1, ROWS } }, force = "1300 * min(t, 1) * sin(24 * t)" },
    { id = "top", type = "stationary", at = { rect = { WALL, 0, THICKNESS, 63 } } },
    { id = "middle", type = "stationary", at = { rect = { WALL, 70, THICKNESS, 40 } } },
    { id = "bottom", type = "stationary", at = { rect = { WALL, 117, THICKNESS, 63 } } },
  },
})

scene.on("pointer", function(pointer: Pointer)
  local cell = pointer.phase ~= "up" and tank:pick({ x = pointer.x, y = pointer.y }).cell
  if cell then
    local half = math.clamp(math.abs(cell[2] - ROWS / 2) - SLIT // 2, 4, ROWS / 2 - 2 * SLIT)
    local outer = ROWS / 2 - half - SLIT
    tank:set_effect { id = "top", at = { rect = { WALL, 0, THICKNESS, outer } } }
    tank:set_effect { id = "middle", at = { rect = { WALL, ROWS / 2 - half, THICKNESS, 2 * half } } }
    tank:set_effect { id = "bottom", at = { rect = { WALL, ROWS - outer, THICKNESS, outer } } }
  end
end)
