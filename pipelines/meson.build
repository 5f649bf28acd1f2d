with_examples = get_option('examples').disable_auto_if(meson.is_subproject()).allowed()
soup_dep = dependency('libsoup-3.0', required: get_option('soup'))

if with_examples
  subdir('site')
endif
if soup_dep.found()
  subdir('models')
endif
