-- Waves run slower through a round patch of the mesh, which bends them to a focus. Click to move it.

local COLUMNS, ROWS, RADIUS = 320, 180, 62

scene.add("image", { name = "backdrop", color = "#070b18" })
local tank = scene.add("mesh", {
  grid = { COLUMNS, ROWS },
  stiffness = 3600,
  edges = "absorb",
  damping = 0.05,
  view = "map",
  contrast = 0.75,
  colors = { "#19d3c5", "#0b1020", "#ff5c8a" },
  effects = { { type = "equation", at = { rect = { 2, 0, 1, ROWS } }, force = "1000 * min(t, 1) * sin(28 * t)" } },
})

local function place_lens(centre_column: number, centre_row: number)
  tank:fill("medium", function(column: number, row: number): number
    local share = ((column - centre_column) ^ 2 + (row - centre_row) ^ 2) / RADIUS ^ 2
    -- A speed that falls towards the middle focuses more sharply than a uniform one, and reflects less.
    return if share < 1 then 1 / (1.1 + 0.2 * (1 - share)) else 1
  end)
end

tank:on_start(function()
  place_lens(105 * tank.grid[1] / COLUMNS, (tank.grid[2] - 1) / 2)
end)

scene.on("pointer", function(pointer: Pointer)
  local cell = pointer.phase == "down" and tank:pick({ x = pointer.x, y = pointer.y }).cell
  if cell then
    place_lens(cell[1], cell[2])
  end
end)
