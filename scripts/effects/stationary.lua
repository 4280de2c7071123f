return {
  description = "Holds its nodes at 0, whatever else acts on them. A rectangle of it is a wall.",
  solid = true,
  height = function(): number
    return 0
  end,
}
