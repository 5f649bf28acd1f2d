engine_sources += files('hog-model.c', 'hog-plan.c', 'hog-tables.c', 'read-hog.c')
