cli_sources += files(
  'analysis.c',
  'call.c',
  'compile.c',
  'merged_graphs.c',
  'run.c',
  'strides.c',
)
