cmocka = dependency('cmocka', required: get_option('tests'), include_type: 'system')
if not cmocka.found()
  subdir_done()
endif

unit_tests = {
  'allocation_failure': ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc'],
  'dump': [],
  'record': [],
  'session': [],
  'symbols': [],
  'z3_trust': ['-Wl,--wrap=Z3_get_version'],
}
foreach name, link_args : unit_tests
  program = executable(
    'test_' + name,
    'unit/test_@0@.c'.format(name),
    dependencies: [internals_dependency, cmocka],
    link_args: link_args,
  )
  test(name, program, protocol: 'tap', env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}, timeout: 600)
endforeach

# Driven by the tests in cli/ and the benchmark.
executable('evaluate_lines', 'unit/evaluate_lines.c', dependencies: internals_dependency)
executable('algebra_alone', 'unit/algebra_alone.c', dependencies: internals_dependency)
executable(
  'broken_algebra',
  'unit/broken_algebra.c',
  dependencies: internals_dependency,
  link_args: '-Wl,--wrap=prove_sign',
)
executable('parse_only', 'bench/parse_only.c', dependencies: cjson)

# Without libFuzzer, a target runs the files named on its command line.
fuzzing = get_option('fuzzers')
fuzz_sources = {'dump': 'dump', 'code': 'code', 'expression': 'expression', 'algebra': 'expression'}
foreach name, source : fuzz_sources
  executable(
    'fuzz_' + name,
    ['fuzz/@0@.c'.format(source)] + (fuzzing ? [] : ['fuzz/replay.c']),
    c_args: '-DWITH_ALGEBRA=@0@'.format((name == 'algebra').to_int()),
    dependencies: internals_dependency,
    link_args: fuzzing ? ['-fsanitize=fuzzer'] : [],
  )
endforeach
