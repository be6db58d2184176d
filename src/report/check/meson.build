library_sources += files(
  'code.c',
  'divergence.c',
  'findings.c',
  'json.c',
  'observation.c',
  'place.c',
  'stats.c',
  'text.c',
)
