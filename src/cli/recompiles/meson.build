cli_sources += files(
  'analysis_command.c',
  'commands.c',
  'cover_command.c',
  'diff_command.c',
  'explain_command.c',
  'next_call_command.c',
  'plan_command.c',
  'range_options.c',
  'report_command.c',
)
