foreach name : ['polygon', 'pool']
  test(name, executable(name, name + '.c', dependencies: engine_test_dep),
    args: '--seed=R02S0123456789abcdef0123456789abcdef',
    env: test_env, protocol: 'tap', suite: 'base', timeout: 300)
endforeach
