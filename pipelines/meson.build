with_examples = get_option('examples').disable_auto_if(meson.is_subproject()).allowed()

if with_examples
  site = executable('cudadetect-site',
    'site/camera.c', 'site/gpus.c', 'site/list.c', 'site/main.c', 'site/snapshot.c',
    dependencies: cudadetect_dep,
    install: true)
endif

soup_dep = dependency('libsoup-3.0', required: get_option('soup'))
if soup_dep.found()
  subdir('models')
endif
