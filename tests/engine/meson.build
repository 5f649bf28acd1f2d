foreach folder : ['common', 'base', 'model', 'window', 'hog', 'track', 'zones', 'heat', 'keypoints']
  subdir(folder)
endforeach
