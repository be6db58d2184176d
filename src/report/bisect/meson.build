cli_sources += files(
  'text.c',
)
