library_sources += files(
  'audit.c',
  'code.c',
  'divergence.c',
  'findings.c',
  'json.c',
  'observation.c',
  'place.c',
  'stats.c',
  'text.c',
)
