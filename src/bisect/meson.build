cli_sources += files(
  'bisection.c',
  'bisection_file.c',
  'probe_setup.c',
  'runner.c',
)
