cli_sources += files(
  'bisect_command.c',
  'canary_command.c',
  'commands.c',
  'diagnose_command.c',
  'dump_job.c',
  'reduce_command.c',
  'repro_command.c',
)
