library_sources += files(
  'expression.c',
  'graph.c',
  'input.c',
  'observation.c',
  'symbol.c',
  'term_copy.c',
)
