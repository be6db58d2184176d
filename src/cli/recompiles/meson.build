cli_sources += files(
  'analysis_command.c',
  'commands.c',
  'cover_command.c',
  'diff_command.c',
  'explain_command.c',
  'report_command.c',
)
