# So that a failure can be repeated. Run by hand, a test takes a new seed.
fixed_seed = '--seed=R02S0123456789abcdef0123456789abcdef'

foreach folder : ['common', 'base', 'device', 'model', 'window', 'hog', 'track',
    'zones', 'heat', 'keypoints']
  subdir(folder)
endforeach
if with_cnn
  subdir('onnx')
  subdir('neural')
endif
