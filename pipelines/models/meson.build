# All but the table of models, which the tests replace.
models_program_dep = declare_dependency(
  link_whole: static_library('models-program',
    'cudadetect-models.c', 'download.c', 'model-store.c', 'proxy-settings.c',
    c_args: '-DVERSION="@0@"'.format(meson.project_version()),
    dependencies: [glib_dep, soup_dep]),
  include_directories: '.',
  dependencies: [glib_dep, soup_dep])

models_program = executable('cudadetect-models', 'known-models.c',
  c_args: '-DYUNET_IS_BUILT_IN=@0@'.format((with_cnn and get_option('yunet')).to_int()),
  dependencies: models_program_dep,
  install: true)
install_man('cudadetect-models.1')
