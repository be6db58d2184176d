cli_sources += files(
  'choice.c',
  'demand.c',
  'fit.c',
  'next_calls.c',
  'obstacle.c',
  'site_demand.c',
  'site_relations.c',
  'sites.c',
  'trials.c',
  'warm_up.c',
)
