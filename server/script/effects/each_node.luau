--!strict
-- Calls a `per_node` effect for each record in a buffer, since a call from Lua costs a fraction of
-- one from Rust. A record comes as a `Node` and goes back as two f64: the result, and 1 if there
-- is one. Returns the first result that is of the wrong type.

local effect: (any, number, number, number, number, number) -> any, p: any, t: number, records: buffer, count: number = ...

for at = 0, 16 * (count - 1), 16 do
	local x, y = buffer.readu32(records, at), buffer.readu32(records, at + 4)
	local result = effect(p, t, x, y, buffer.readf32(records, at + 8), buffer.readf32(records, at + 12))
	if result and type(result) ~= "number" then
		return result
	end
	buffer.writef64(records, at, result or 0)
	buffer.writef64(records, at + 8, if result then 1 else 0)
end
return nil
