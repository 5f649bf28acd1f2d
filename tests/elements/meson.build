foreach folder : ['detect', 'track', 'scene', 'output', 'publish']
  subdir(folder)
endforeach
