library_sources += files(
  'arena.c',
  'deep_stack.c',
  'file.c',
  'integer.c',
  'intern.c',
  'links.c',
  'text.c',
  'walk.c',
)
