test('tracking',
  executable('tracking', 'tracking.c', dependencies: element_test_dep),
  env: track_env, depends: plugin, suite: 'track', timeout: 120)
