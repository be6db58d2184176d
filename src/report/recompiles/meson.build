cli_sources += files(
  'advice.c',
  'cover_json.c',
  'cover_text.c',
  'diff_json.c',
  'diff_text.c',
  'explain_json.c',
  'explain_text.c',
  'json_parts.c',
  'phrases.c',
)
