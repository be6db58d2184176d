cli_sources += files(
  'chart.c',
  'cover.c',
  'kinds.c',
  'period.c',
  'relations.c',
  'request.c',
  'scenario.c',
  'size_set.c',
  'space.c',
)
