executable('evaluate_lines', 'unit/evaluate_lines.c', dependencies: internals_dependency)
executable('algebra_alone', 'unit/algebra_alone.c', dependencies: internals_dependency)
