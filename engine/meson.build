engine_sources = files(
  'base/cores.c', 'base/error.c', 'base/file.c', 'base/keyfile.c', 'base/log.c',
  'base/polygon.c', 'base/pool.c', 'base/results.c', 'base/text.c',

  'device/drawing.c', 'device/frame.c',

  'storage/storage.c', 'storage/storage-list.c', 'storage/storage-xml.c',
  'storage/storage-yaml.c',

  'detect/changes.c', 'detect/detector.c', 'detect/mask.c', 'detect/model.c',
  'detect/model-file.c', 'detect/settings.c',

  'window/gate.c', 'window/group.c', 'window/hits.c', 'window/masking.c',
  'window/plan.c', 'window/tiles.c', 'window/window-detector.c', 'window/window-model.c',

  'cascade/cascade-builder.c', 'cascade/cascade-layout.c', 'cascade/cascade-model.c',
  'cascade/cascade-plan.c', 'cascade/read-cascade.c',

  'hog/hog-model.c', 'hog/hog-plan.c', 'hog/hog-tables.c', 'hog/read-hog.c',

  'catalog/catalog.c', 'catalog/model-search.c',

  'track/family.c', 'track/lookalikes.c', 'track/matcher.c',
  'track/motion.c', 'track/sightings.c',
  'track/track.c', 'track/tracker.c',

  'zones/passage.c', 'zones/saver.c', 'zones/shapes.c', 'zones/tally.c', 'zones/zones.c',

  'heat/footprints.c', 'heat/heat-colors.c', 'heat/heat-map.c', 'heat/heat-painter.c',
)
if with_hessian
  engine_sources += files('keypoints/anchors.c', 'keypoints/keypoints.c',
    'keypoints/tamper.c', 'keypoints/thumbnail.c')
endif
engine_deps = [glib_dep, math_dep, dependency('threads')]
# Code that needs compiler flags of its own, such as an instruction set.
engine_libraries = []

subdir('draw')
if with_cnn
  engine_sources += files('cnn/input.c', 'neural/classes.c', 'neural/neural-detector.c',
    'neural/neural-model.c', 'neural/passes.c', 'neural/suppressor.c')
  config.set('HAVE_YUNET', get_option('yunet'))
  if get_option('yunet')
    engine_sources += custom_target(input: '../data/yunet.onnx', output: 'yunet.onnx.c',
      command: [embed, '@INPUT@', '@OUTPUT@'])
  endif
  subdir('onnx')
endif
