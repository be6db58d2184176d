library_sources += files('form.c', 'identity.c')
cli_sources += files('accepted.c', 'look_past.c')
