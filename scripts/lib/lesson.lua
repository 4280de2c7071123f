-- What the lessons share: a tank that is laid out by a few controls.

export type Values = { [string]: any }

local lesson = { COLUMNS = 480, ROWS = 270, SPEED = 80 }

local function same(one: any, other: any): boolean
  if type(one) ~= "table" or type(other) ~= "table" then
    return one == other
  end
  for key, value in one :: Values do
    if not same(value, other[key]) then
      return false
    end
  end
  return #one == #other
end

local function changes(before: Values?, after: Values): Values
  local changed: Values = {}
  for key, value in after do
    if not (before and same(before[key], value)) then
      changed[key] = value
    end
  end
  return changed
end

-- The effect with this id, unless someone has removed it.
function lesson.find(tank: any, id: string | number): Values?
  for _, effect in tank.effects do
    if effect.id == id then
      return effect
    end
  end
  return nil
end

-- Applies only what differs from the last layout, so that changes by hand stay until a control overrides them.
local function follow(tank: any, first: Values, layout: Values)
  local last = scene.state.layout or first
  for key, value in changes(last, layout) do
    if key ~= "effects" then
      tank[key] = value
    end
  end
  for index, effect in layout.effects do
    local changed = changes(last.effects[index], effect)
    if next(changed) and lesson.find(tank, effect.id) then
      changed.id = effect.id
      tank:set_effect(changed)
    end
  end
  scene.state.layout = layout
end

-- Adds a mesh over a backdrop, and declares public controls, each `{ name, default = …, … }`. From their values,
-- `lay_out` gives the mesh's parameters, with an id for each of its `effects`.
function lesson.tank(controls: { any }, lay_out: (values: Values) -> Values): any
  local defaults: Values = {}
  for _, control in controls do
    defaults[control[1]] = control.default
  end
  local first = lay_out(defaults)
  local params: Values = {
    grid = { lesson.COLUMNS, lesson.ROWS },
    stiffness = lesson.SPEED ^ 2,
    edges = "absorb",
    damping = 0.02,
    anchor = 0,
    view = "map",
    unit = "mm",
  }
  for key, value in first do
    params[key] = value
  end
  scene.add("image", { name = "backdrop", color = "#070b18" })
  local tank = scene.add("mesh", params)
  for _, control in controls do
    local name, declaration = control[1], table.clone(control)
    declaration[1], declaration.public = nil, true
    scene.control(name, declaration, function()
      follow(tank, first, lay_out(scene.controls))
    end)
  end
  return tank
end

-- The control `wavelength`.
function lesson.wavelength(default: number, least: number, most: number): any
  return { "wavelength", default = default, min = least, max = most, description = "From crest to crest, in mm." }
end

-- The control `show`, for the parameter of that name.
function lesson.show(): any
  local description = "The waves themselves, or their mean square, as a screen would record it."
  return { "show", default = "height", choices = { "height", "intensity" }, description = description }
end

-- The frequency of waves of this length along the rows, where they cross `speed` cells a second if they are long.
function lesson.hertz(wavelength: number, speed: number?): number
  return (speed or lesson.SPEED) / math.pi * math.sin(math.pi / wavelength)
end

-- A source down the whole of a column.
function lesson.plane_wave(column: number, wavelength: number, amplitude: number): Values
  local at = { line = { column, 0, column, lesson.ROWS - 1 } }
  return { id = "source", type = "source", at = at, hertz = lesson.hertz(wavelength), amplitude = amplitude }
end

-- Adds the sources of a beam that meets the middle of the tank from above, at `angle` degrees from the upright.
-- They are nested, which softens the beam's sides and so keeps it from spreading.
function lesson.add_beam(effects: { Values }, angle: number, hertz: number): { Values }
  local across, down = math.sin(math.rad(angle)), math.cos(math.rad(angle))
  local distance = (lesson.ROWS / 2 - 8 - 62 * across) / math.max(down, 0.36)
  local column, row = lesson.COLUMNS / 2 - distance * across, lesson.ROWS / 2 - distance * down
  for index, reach in { 30, 46, 60 } do
    local line = { column - reach * down, row + reach * across, column + reach * down, row - reach * across }
    local at = { line = line, width = 2 }
    local source: Values = { id = `beam-{index}`, type = "source", at = at, hertz = hertz, amplitude = 0.12 }
    table.insert(effects, source)
  end
  return effects
end

-- Calls `act` with the cell under a pointer that is down.
function lesson.on_drag(tank: any, act: (cell: { number }) -> ()): (pointer: Pointer) -> ()
  return function(pointer: Pointer)
    local cell = pointer.phase ~= "up" and tank:pick({ x = pointer.x, y = pointer.y }).cell
    if cell then
      act(cell)
    end
  end
end

-- Sets a control to what `value_at` gives for the cell under a pointer that is down, kept from `least` to `most`.
function lesson.steer(tank: any, name: string, least: number, most: number, value_at: (column: number, row: number) -> number): Timer
  return scene.on("pointer", lesson.on_drag(tank, function(cell: { number })
    scene.set { controls = { [name] = math.clamp(math.round(value_at(cell[1], cell[2])), least, most) } }
  end))
end

-- Has a pointer turn the beam of `add_beam`, so that it comes from that side of the upright.
function lesson.steer_beam(tank: any): Timer
  return lesson.steer(tank, "angle", 0, 70, function(column: number, row: number)
    return math.deg(math.atan2(math.abs(column - lesson.COLUMNS / 2), math.abs(row - lesson.ROWS / 2)))
  end)
end

-- Has a click start a ring.
function lesson.splash(tank: any): Timer
  return scene.on("pointer", function(pointer: Pointer)
    local cell = pointer.phase == "down" and tank:pick({ x = pointer.x, y = pointer.y }).cell
    if cell then
      tank:poke { cell = cell, amount = 3, radius = 8 }
    end
  end)
end

return lesson
