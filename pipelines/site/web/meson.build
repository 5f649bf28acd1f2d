web_dep = declare_dependency(
  link_with: static_library('site-web', 'web-absent.c', dependencies: [gst_deps, history_dep]),
  include_directories: '.',
  dependencies: [gst_deps, history_dep])
