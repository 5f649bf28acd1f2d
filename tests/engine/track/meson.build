foreach name : ['box-tree', 'matcher', 'tracker']
  test(name, executable(name, name + '.c', dependencies: engine_test_dep),
    env: test_env, protocol: 'tap', suite: 'engine', timeout: 120)
endforeach
