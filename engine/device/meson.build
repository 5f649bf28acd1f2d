engine_sources += files('conversion.c', 'drawing.c', 'drawing-math.c', 'frame.c')
