library_sources += files(
  'divergence.c',
  'json.c',
  'observation.c',
  'place.c',
  'stats.c',
  'text.c',
)
