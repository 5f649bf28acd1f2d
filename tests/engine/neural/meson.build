test('suppressor', executable('suppressor', 'suppressor.c', dependencies: engine_test_dep),
  args: fixed_seed, env: test_env, protocol: 'tap', suite: 'engine', timeout: 120)
