on_any_backend += {'results-metas': executable('metas', 'metas.c', dependencies: harness_dep)}
on_any_backend += {'results-landmarks':
  executable('landmarks', 'landmarks.c',
    meson.project_source_root() / 'gst/detect/gstdetectmessages.c',
    dependencies: [harness_dep, base_dep])}

if analytics_dep.found()
  on_any_backend += {'results-analytics':
    executable('analytics', 'analytics.c', dependencies: harness_dep)}
else
  test('results-analytics', skip, suite: 'elements',
    args: 'built without GstAnalytics, which needs GStreamer 1.24')
endif
