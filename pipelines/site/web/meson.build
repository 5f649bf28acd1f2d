web_dep = declare_dependency(
  link_with: static_library('site-web', 'web-absent.c', dependencies: gst_deps),
  dependencies: [gst_deps, history_dep])
