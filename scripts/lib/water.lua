-- Life for still water.

local water = {}

-- Presses so many wide, shallow `dents` into some ripples, up or down. They add up to a swell with no rings to be seen.
function water.stir(ripples: any, dents: number, strength: number, least_radius: number, most_radius: number)
  for _ = 1, dents do
    local x, y = math.random() * scene.width, math.random() * scene.height
    local radius = math.random(least_radius, most_radius)
    ripples:drop { x = x, y = y, radius = radius, strength = strength * (2 * math.random() - 1) }
  end
end

return water
