cli_sources += files(
  'arithmetic.c',
  'choice.c',
  'graph.c',
  'inputs.c',
  'replay.c',
  'script.c',
)
