library_sources += files(
  'code.c',
  'divergence.c',
  'json.c',
  'observation.c',
  'place.c',
  'stats.c',
  'text.c',
)
