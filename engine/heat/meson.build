engine_sources += files('footprints.c', 'heat-colors.c', 'heat-map.c', 'heat-painter.c')
