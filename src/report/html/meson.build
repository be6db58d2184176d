cli_sources += files(
  'chart.c',
  'html.c',
  'run_page.c',
  'run_summary.c',
  'timeline.c',
)
embedded_files += {'page_css': files('page.css')}
