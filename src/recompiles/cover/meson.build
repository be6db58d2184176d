cli_sources += files(
  'chart.c',
  'cover.c',
  'other_guards.c',
  'relations.c',
  'request.c',
  'scenario.c',
  'size_set.c',
  'space.c',
)
