--!strict
-- Runs before any script: bounds what the time limit cannot interrupt, makes Tarn's errors strings
-- for scripts that catch them, and returns the function through which Rust calls all Lua code.

local worded: (problem: any) -> string = ...

local info, catch, handle, resume = debug.info, pcall, xpcall, coroutine.resume
local move, sort, find, split = table.move, table.sort, string.find, string.split
local globals, tables, coroutines = _G :: any, table :: any, coroutine :: any

local function as_text(problem: any): any
  return if typeof(problem) == "error" then worded(problem) else problem
end

local function with_text(ok: boolean, ...: any): ...any
  if ok then
    return true, ...
  end
  return false, as_text((...))
end

function globals.pcall(...: any): ...any
  return with_text((catch :: any)(...))
end

function globals.xpcall(callback: any, handler: (any) -> any, ...: any): ...any
  return handle(callback, function(problem: any)
    return handler(as_text(problem))
  end, ...)
end

function coroutines.resume(...: any): ...any
  return with_text((resume :: any)(...))
end

-- The rest of these functions loop inside C, where an interrupt comes only when Lua code is called.
local MOST_MOVED, MOST_COMPARED, MOST_SORTED = 2 ^ 23, 2 ^ 32, 2 ^ 17

local function in_lua(callback: any): any
  if type(callback) ~= "function" or info(callback, "s") ~= "[C]" then
    return callback
  end
  return function(...: any): any
    return callback(...)
  end
end

local function less(left: any, right: any): boolean
  return left < right
end

-- Whether it has few enough values, and short enough ones, to be sorted in a few milliseconds.
local function sorts_quickly(values: { any }): boolean
  local work = 0
  for index = 1, rawlen(values) do
    local value = rawget(values, index)
    work += if type(value) == "string" then 1 + #value / 256 elseif type(value) == "number" then 1 else math.huge
    if work > MOST_SORTED then
      return false
    end
  end
  return true
end

function tables.sort(values: any, comes_first: any)
  local needs_interrupts = comes_first == nil and type(values) == "table" and not sorts_quickly(values)
  sort(values, if needs_interrupts then less else in_lua(comes_first))
end

for _, name in { "foreach", "foreachi" } do
  local each = tables[name]
  tables[name] = function(values: any, callback: any): ...any
    return each(values, in_lua(callback))
  end
end

function table.move(from: { any }, first: number, last: number, at: number, to: { any }?): { any }
  if last - first > MOST_MOVED then
    error(`table.move can move at most {MOST_MOVED} elements`, 2)
  end
  return move(from, first, last, at, to or from)
end

local function check_search(text: any, needle: any)
  if type(text) == "string" and type(needle) == "string" and #needle > 64 and #text * #needle > MOST_COMPARED then
    error("this search would take too long", 3)
  end
end

function string.find(text: string, pattern: string, start: number?, plain: boolean?): ...any
  check_search(text, pattern)
  return find(text, pattern, start, plain)
end

function string.split(text: string, separator: string?): { string }
  check_search(text, separator)
  return split(text, separator)
end

-- Where the last error was raised. Running out of memory and errors from Rust do not say so themselves.
local source: string?, line: number?

local function note(problem: any): any
  for level = 2, 16 do
    local found = info(level, "l")
    if found and found > 0 then
      line = found
      source = info(level, "s")
      if source ~= "guard" then
        break
      end
    end
  end
  return problem
end

return function(callback: (...any) -> any, ...: any): (boolean, any, string?, number?)
  source, line = nil, nil
  local ok, result = handle(callback, note, ...)
  return ok, result, source, line
end
