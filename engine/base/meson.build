engine_sources += files('cores.c', 'error.c', 'file.c', 'keyfile.c', 'log.c', 'points.c',
  'polygon.c', 'pool.c', 'results.c', 'text.c')
