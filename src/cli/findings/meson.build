cli_sources += files('accept_command.c', 'occurrences.c')
