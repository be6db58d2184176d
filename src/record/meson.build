library_sources += files(
  'code.c',
  'expression.c',
  'graph.c',
  'input.c',
  'observation.c',
  'stack.c',
  'symbol.c',
  'term_copy.c',
)
