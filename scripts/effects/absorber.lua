return {
  description = "A wall that soaks waves up. It returns little once it is about two of them thick.",
  graded = true,
  damping = function(): number
    return 180
  end,
}
