cli_sources += files(
  'addresses_command.c',
  'commands.c',
  'corners_command.c',
  'doctor_command.c',
  'resolve_command.c',
)
