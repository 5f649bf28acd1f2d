on_any_backend += {'results-metas': executable('metas', 'metas.c', dependencies: harness_dep)}

if analytics_dep.found()
  on_any_backend += {'results-analytics':
    executable('analytics', 'analytics.c', dependencies: harness_dep)}
else
  test('results-analytics', skip, suite: 'elements',
    args: 'built without GstAnalytics, which needs GStreamer 1.24')
endif
