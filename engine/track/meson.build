engine_sources += files('box-tree.c', 'family.c', 'lookalikes.c', 'matcher.c', 'motion.c',
  'sightings.c', 'track.c', 'tracker.c')
