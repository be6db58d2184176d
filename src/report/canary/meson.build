cli_sources += files(
  'table.c',
)
