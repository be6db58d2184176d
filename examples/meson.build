executable('shape_compiler', 'shape_compiler.c', dependencies: tv_dependency)
