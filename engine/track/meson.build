engine_sources += files('box-tree.c', 'clutter.c', 'family.c', 'lookalikes.c', 'matcher.c',
  'motion.c', 'neglect.c', 'sightings.c', 'track.c', 'tracker.c')
