-- A quantum particle meets two slits, by Schrödinger's equation. Click to fire another from that height.

local MIDDLE = 107.5
local packet = "exp(-((x - 85) / 30)^2 - ((y - aim) / 42)^2)"

local world = scene.add("equations", {
  grid = { 384, 216 },
  edges = "fixed",
  dt = 0.3,
  steps = 3,
  constants = { momentum = 0.8, aim = MIDDLE, gap = 30 },
  fields = {
    -- The real and imaginary parts of the wave function.
    re = { start = packet .. " * cos(momentum * x)", rate = "-laplace(im) / 2 + wall * im - sponge * re" },
    im = { start = packet .. " * sin(momentum * x)", rate = "laplace(re) / 2 - wall * re - sponge * im" },
    -- These two have no rate, so they stay as they start.
    wall = { start = `if abs(x - 150) < 2 and abs(abs(y - {MIDDLE}) - gap / 2) > 4 then 4 else 0` },
    sponge = { start = "0.25 * smoothstep(22, 0, min(x, y, columns - x, rows - y))^2" },
  },
  -- Stressing `re` shows the crests. Little gets through the slits, so that side is shown brighter.
  show = "sqrt(1.4 * re^2 + im^2) * (1 + 3.5 * smoothstep(150, 330, x) ^ 0.7) + wall",
  range = { 0, 1.3 },
  palette = "aurora",
  relief = 0.4,
})

local function fire(row: number)
  world.constants = { aim = row }
  scene.state.fired = scene.time
  world:reset()
end

scene.every(0.5, function()
  if scene.time > (scene.state.fired or 0) + 7 then
    fire(MIDDLE)
  end
end)

scene.on("pointer", function(pointer: Pointer)
  local cell = pointer.phase == "down" and world:pick({ x = pointer.x, y = pointer.y }).cell
  if cell then
    fire(cell[2])
  end
end)
