run_network = executable('run-network', 'run-network.c', 'network-soundness.c',
  dependencies: engine_test_dep)
