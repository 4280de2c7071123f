-- Solitons overtake each other and come out unchanged, by the Korteweg–de Vries equation. Click to raise another.

local COLUMNS, SPACING = 240, 0.15

-- The taller it is, the faster it runs.
local function soliton(speed: number, place: number): string
  return `{speed / 2} / cosh({math.sqrt(speed) / 2} * ((x - {place} + 18) % 36 - 18))^2`
end

scene.add("image", { name = "backdrop", color = "#050816" })
-- The water itself is one row of cells, in a ring.
local canal = scene.add("equations", {
  name = "canal",
  visible = false,
  grid = { COLUMNS, 1 },
  cell_size = SPACING,
  dt = 0.002,
  steps = 16,
  fields = {
    u = {
      start = `{soliton(2.6, 32)} + {soliton(1.4, 23)} + {soliton(0.7, 12)}`,
      -- 6·u·∂u/∂x + ∂³u/∂x³, with the first term split so that no energy is gained.
      rate = "2 * ddx(u^2) + 2 * u * ddx(u) + ddx(laplace(u))",
    },
  },
})
-- Its past drifts away from the front row.
local past = scene.add("equations", {
  name = "past",
  grid = { COLUMNS, 240 },
  palette = "ember",
  edges = "free",
  fields = { u = { start = "canal.u", next = "if y == rows - 1 then canal.u else at(u, 0, 1)" } },
  range = { -0.2, 1.4 },
  view = "surface",
  camera = { yaw = -14, pitch = 36, zoom = 1.03 },
  relief = 1.7,
})

scene.on("pointer", function(pointer: Pointer)
  if pointer.phase == "down" then
    local cell = past:pick({ x = pointer.x, y = pointer.y }).cell
    canal:fill("u", `max(u, {soliton(1 + 1.5 * math.random(), if cell then cell[1] * SPACING else 0)})`)
  end
end)

-- The ripples that clicks leave behind never die away.
scene.every(120, function()
  canal:reset()
end)
