engine_sources += files('cascade-bounds.c', 'cascade-builder.c', 'cascade-layout.c', 'cascade-model.c',
  'cascade-plan.c', 'read-cascade.c')
