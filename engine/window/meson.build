engine_sources += files('gate.c', 'group.c', 'hits.c', 'masking.c', 'plan.c', 'tiles.c',
  'window-detector.c', 'window-model.c')
