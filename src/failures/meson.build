cli_sources += files(
  'early_exits.c',
  'graph_copy.c',
  'program_slice.c',
  'question.c',
  'redaction.c',
  'reduce.c',
  'section_redaction.c',
  'slice.c',
)
