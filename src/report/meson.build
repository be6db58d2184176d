library_sources += files('page.c')

# By the name of the C string that holds its text.
embedded_files = {}

subdir('bisect')
subdir('canary')
subdir('check')
subdir('ci')
subdir('failures')
subdir('html')
subdir('recompiles')
subdir('repro')

# Meson configures again when a file that it has read changes.
foreach name, file : embedded_files
  text = import('fs').read(file[0])
  text = text.replace('\\', '\\\\').replace('"', '\\"').replace('?', '\\?').replace('\n', '\\n')
  cli_sources += configure_file(
    input: 'embedded.c.in',
    output: name + '.c',
    configuration: {'name': name, 'text': text},
  )
endforeach
