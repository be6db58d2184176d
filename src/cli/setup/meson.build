cli_sources += files('commands.c', 'corners_command.c', 'doctor_command.c', 'resolve_command.c')
