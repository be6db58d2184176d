python = import('python').find_installation(pure: true)

install_subdir(
  'tvcheck',
  install_dir: python.get_install_dir(),
  exclude_directories: ['__pycache__', 'dump/__pycache__', 'hooks/__pycache__', 'text/__pycache__'],
  install_tag: 'python-runtime',
)
