cli_sources += files(
  'note.c',
)
