cli_sources += files(
  'blame.c',
  'explain.c',
  'origin.c',
  'rejections.c',
  'weaken.c',
)
