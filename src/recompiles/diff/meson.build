cli_sources += files(
  'compare.c',
  'diff.c',
)
