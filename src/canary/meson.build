cli_sources += files(
  'measurement.c',
  'pairing.c',
)
