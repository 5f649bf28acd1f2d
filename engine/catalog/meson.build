engine_sources += files('catalog.c', 'model-search.c')
