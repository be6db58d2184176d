library_sources += files(
  'file.c',
  'reader.c',
  'stored_file.c',
  'writer.c',
)
