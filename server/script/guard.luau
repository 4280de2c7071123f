--!strict
-- Runs before any script: bounds what the time limit cannot interrupt, and returns the function
-- through which Rust calls all Lua code.

local info, xpcall, move, find, split = debug.info, xpcall, table.move, string.find, string.split

-- These three loop inside C, where no interrupt comes.
local MOST_MOVED, MOST_COMPARED = 2 ^ 23, 2 ^ 32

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
  local ok, result = xpcall(callback, note, ...)
  return ok, result, source, line
end
