engine_sources = []
engine_deps = [glib_dep, math_dep, dependency('threads')]
# Code that needs compiler flags of its own, such as an instruction set.
engine_libraries = []

foreach folder : ['base', 'device', 'storage', 'detect', 'window', 'cascade', 'hog',
    'catalog', 'track', 'zones', 'draw', 'heat']
  subdir(folder)
endforeach
if with_hessian
  engine_sources += files('keypoints/anchors.c', 'keypoints/keypoints.c',
    'keypoints/tamper.c', 'keypoints/thumbnail.c')
endif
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
