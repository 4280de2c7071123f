-- Conway's Game of Life, with an afterglow. Drag to scatter living cells.
scene.set { tick_rate = 36 }

-- The living among three cells in a row, and among all nine.
local three = "alive + at(alive, -1, 0) + at(alive, 1, 0)"
local nine = `{three} + at({three}, 0, -1) + at({three}, 0, 1)`

local board = scene.add("equations", {
  grid = { 160, 90 },
  fields = {
    alive = {
      start = "if random() < 0.45 * smoothstep(-0.3, 0.2, noise(x / 25, y / 25)) then 1 else 0",
      next = `if {nine} == 3 or ({nine} == 4 and alive == 1) then 1 else 0`,
    },
    glow = { next = "max(alive, 0.95 * glow)" },
  },
  show = "max(alive, 0.62 * glow)",
  range = { 0, 1 },
  palette = "aurora",
  smooth = false,
})

local function scatter(column: number, row: number)
  board:fill("alive", `if (x - {column})^2 + (y - {row})^2 < 20 then round(random()) else alive`)
end

scene.every(1.5, function()
  scatter(math.random(0, 159), math.random(0, 89))
end)

require("touch").cells(board, 30, scatter)
