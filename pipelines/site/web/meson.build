json_glib_dep = dependency('json-glib-1.0', version: '>= 1.6', required: get_option('soup'))
with_web = (soup_dep.found() and soup_dep.version().version_compare('>= 3.2')
  and json_glib_dep.found() and sqlite_dep.found())

web_sources = files('web-absent.c')
web_private_deps = []
if with_web
  web_sources = files('web-access.c', 'web-cameras.c', 'web-counts.c', 'web-events.c',
    'web-listener.c', 'web-metrics.c', 'web-request.c', 'web-server.c', 'web-totals.c',
    'web-zones.c', 'zone-text.c')
  web_sources += import('gnome').compile_resources('page-files', 'page/files.xml',
    source_dir: 'page', c_name: 'page')
  web_private_deps = [soup_dep, json_glib_dep, engine_dep]
endif
web_dep = declare_dependency(
  link_with: static_library('site-web', web_sources,
    dependencies: [gst_deps, history_dep, web_private_deps]),
  include_directories: '.',
  dependencies: [gst_deps, history_dep])
