--!strict
-- `scene.sorted`: goes through a table by key, since Luau's own order depends on the table's past.

return function(values: { [any]: any }): () -> (any, any)
  if type(values) ~= "table" then
    error(`scene.sorted takes a table, not {typeof(values)}`, 2)
  end
  local keys: { any }, names: { string } = {}, {}
  for key in next, values do
    if type(key) == "number" then
      table.insert(keys, key)
    elseif type(key) == "string" then
      table.insert(names, key)
    elseif type(key) ~= "boolean" then
      error(`scene.sorted can order numbers, strings and booleans, but a key is a {typeof(key)}`, 2)
    end
  end
  table.sort(keys)
  table.sort(names)
  table.move(names, 1, #names, #keys + 1, keys)
  table.insert(keys, false)
  table.insert(keys, true)

  local index = 0
  return function(): (any, any)
    -- What has been removed meanwhile is passed over.
    while index < #keys do
      index += 1
      local value = rawget(values, keys[index])
      if value ~= nil then
        return keys[index], value
      end
    end
    return nil, nil
  end
end
