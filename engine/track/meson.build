engine_sources += files('family.c', 'lookalikes.c', 'matcher.c', 'motion.c', 'sightings.c',
  'track.c', 'tracker.c')
