engine_sources += files('drawing.c', 'frame.c')
