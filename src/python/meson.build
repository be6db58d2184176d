python = import('python').find_installation(pure: true)

bytecode_folders = run_command(
  python,
  '-c',
  '''import os, sys
for folder, _, _ in os.walk(sys.argv[1]):
    print(os.path.relpath(folder + "/__pycache__", sys.argv[1]))''',
  meson.current_source_dir() / 'tvcheck',
  check: true,
).stdout().split()

install_subdir(
  'tvcheck',
  install_dir: python.get_install_dir(),
  exclude_directories: bytecode_folders,
  install_tag: 'python-runtime',
)
