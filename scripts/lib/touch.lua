-- Answers to the pointer that leave no gaps, however fast it is dragged.

local touch = {}

export type Dent = { radius: number, strength: number }

-- Makes a `ring` in some ripples where a pointer goes down, and a `wake` along its way.
function touch.water(ripples: any, ring: Dent, wake: Dent): Timer
  return scene.on("pointer", function(pointer: Pointer)
    local from = pointer.from
    if pointer.phase == "move" and from then
      ripples:stroke { from = from, to = { pointer.x, pointer.y }, radius = wake.radius, strength = wake.strength }
    elseif pointer.phase ~= "up" then
      ripples:drop { x = pointer.x, y = pointer.y, radius = ring.radius, strength = ring.strength }
    end
  end)
end

local MOST_DABS = 64

-- Calls `dab` with the layer's cell under a pointer, and with one about every `spacing` pixels along its way.
function touch.cells(layer: any, spacing: number, dab: (column: number, row: number) -> ()): Timer
  return scene.on("pointer", function(pointer: Pointer)
    if pointer.phase == "up" then
      return
    end
    local from = pointer.from or { x = pointer.x, y = pointer.y }
    local across, down = pointer.x - from.x, pointer.y - from.y
    local dabs = math.clamp(math.ceil(math.sqrt(across ^ 2 + down ^ 2) / spacing), 1, MOST_DABS)
    for index = 1, dabs do
      local cell = layer:pick({ x = from.x + across * index / dabs, y = from.y + down * index / dabs }).cell
      if cell then
        dab(cell[1], cell[2])
      end
    end
  end)
end

return touch
