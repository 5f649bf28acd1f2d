engine_sources += files('conversion.c', 'drawing.c', 'frame.c')
