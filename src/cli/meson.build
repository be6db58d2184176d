cli_sources += files(
  'check_command.c',
  'check_loop.c',
  'command.c',
  'dump_paths.c',
  'import_command.c',
  'main.c',
  'terminal.c',
  'workers.c',
)

subdir('bug_reports')
subdir('findings')
subdir('recompiles')
subdir('setup')
