subdir('history')
subdir('web')

site = executable('cudadetect-site',
  'camera.c', 'gpus.c', 'list.c', 'main.c', 'snapshot.c',
  dependencies: cudadetect_dep,
  install: true)
