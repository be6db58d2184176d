library_sources += files(
  'session.c',
)
