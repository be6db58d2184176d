cli_sources += files(
  'blame.c',
  'explain.c',
  'marks.c',
  'origin.c',
  'rejections.c',
  'remedy.c',
  'weaken.c',
)
