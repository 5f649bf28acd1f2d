analytics_dep = dependency('gstreamer-analytics-1.0', version: '>= 1.24',
  required: get_option('analytics'))
results_deps = [engine_dep, gst_deps, analytics_dep]

# A library, so that tests can put results on buffers too.
results_dep = declare_dependency(
  link_with: static_library('results', 'gstdetectextras.c', 'gstdetectinventory.c',
    'gstdetectmeta.c', 'gstdetectobjects.c', 'gstdetectresults.c',
    'gstdetectdebts.c', 'gstdetectevidence.c', 'gstdetectfindings.c', 'gstdetectwitness.c',
    analytics_dep.found() ? 'gstdetectanalytics.c' : 'gstdetectanalytics-absent.c',
    dependencies: results_deps,
    pic: true),
  dependencies: results_deps)
