cli_sources += files(
  'chart.c',
  'findings.c',
  'html.c',
  'names.c',
  'run_page.c',
  'run_summary.c',
  'timeline.c',
)
embedded_files += {'page_css': files('page.css')}
