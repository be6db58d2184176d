cli_sources += files('github.c', 'junit.c', 'repository.c', 'sarif.c', 'verdicts.c')
