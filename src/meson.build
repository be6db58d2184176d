# libtv is `library_sources`. What only tv-check needs goes in `cli_sources`.
library_sources = files(
  'expr/apply.c',
  'expr/eval.c',
  'expr/ieee.c',
  'expr/names.c',
  'expr/operator.c',
  'expr/parse.c',
  'expr/print.c',
  'expr/term.c',
  'expr/value.c',
)
cli_sources = []

subdir('base')
subdir('json')
subdir('record')
subdir('dump')
subdir('kernels')
subdir('check')
subdir('findings')
subdir('session')
subdir('recompiles')
subdir('failures')
subdir('repro')
subdir('bisect')
subdir('canary')
subdir('import')
subdir('report')
subdir('cli')
