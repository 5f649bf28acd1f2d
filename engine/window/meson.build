engine_sources += files('area-groups.c', 'backdrop.c', 'footing.c', 'gate.c', 'ground.c', 'group.c',
  'hits.c', 'masking.c', 'neighbors.c', 'perspective.c', 'plan.c', 'surveyor.c', 'tiles.c',
  'window-detector.c', 'window-model.c')
