foreach folder : ['common', 'base', 'model', 'window', 'hog', 'track', 'zones', 'heat', 'keypoints']
  subdir(folder)
endforeach
if with_cnn
  subdir('onnx')
endif
