foreach name : ['cores', 'file-errors', 'points', 'polygon', 'pool']
  test(name, executable(name, name + '.c', dependencies: engine_test_dep),
    args: fixed_seed,
    env: test_env, protocol: 'tap', suite: 'engine', timeout: 300)
endforeach
