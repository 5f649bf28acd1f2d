history_dep = declare_dependency(
  link_with: static_library('site-history', 'history-absent.c', dependencies: glib_dep),
  include_directories: '.',
  dependencies: glib_dep)
