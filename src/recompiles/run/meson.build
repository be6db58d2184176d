cli_sources += files(
  'analysis.c',
  'call.c',
  'compile.c',
  'merged_graphs.c',
  'other_guards.c',
  'run.c',
  'strides.c',
)
