engine_sources += files('changes.c', 'detector.c', 'mask.c', 'model.c', 'model-file.c',
  'settings.c', 'turned-objects.c')
