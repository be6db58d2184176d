subdir('cover')
subdir('diff')
subdir('explain')
subdir('run')
