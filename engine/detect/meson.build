engine_sources += files('detector.c', 'mask.c', 'model.c', 'model-file.c',
  'settings.c', 'turned-objects.c')
