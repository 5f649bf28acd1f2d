engine_sources += files('passage.c', 'saver.c', 'shapes.c', 'tally.c', 'zones.c')
