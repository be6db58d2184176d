project(
  'tv-check',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_XOPEN_SOURCE=700',
  '-DTV_VERSION="@0@"'.format(meson.project_version()),
  '-ffp-contract=off', # a fused multiply-add rounds once where Python rounds twice
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla'),
  language: 'c',
)

cjson = dependency('libcjson', version: '>= 1.7.13', include_type: 'system')
dependencies = [
  dependency('z3', include_type: 'system'),
  dependency('gmp', include_type: 'system'),
  cjson,
  dependency('zlib', include_type: 'system'),
  dependency('libmd', include_type: 'system'),
  dependency('threads'),
  cc.find_library('m', required: false),
]
public_headers = include_directories('include')
all_headers = include_directories('.', 'include', 'src')

subdir('solver')
subdir('src')

# tv-check and the tests reach inside the library, so they link this; hosts get the shared one.
internals = static_library(
  'tv-internals',
  library_sources + solver_sources,
  include_directories: all_headers,
  dependencies: dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
internals_dependency = declare_dependency(
  link_with: internals,
  include_directories: all_headers,
  dependencies: dependencies,
)
tv_check = executable('tv-check', cli_sources, dependencies: internals_dependency, install: true)

if get_option('python')
  subdir('src/python')
else
  libtv = shared_library(
    'tv',
    link_whole: internals,
    dependencies: dependencies,
    version: meson.project_version(),
    install: true,
  )
  tv_dependency = declare_dependency(link_with: libtv, include_directories: public_headers)
  install_subdir('include/tv', install_dir: get_option('includedir'))
  import('pkgconfig').generate(libtv, description: 'Translation validation for symbolic shapes')
  install_man('docs/tv-check.1')
  subdir('examples')
  subdir('tests')
endif
