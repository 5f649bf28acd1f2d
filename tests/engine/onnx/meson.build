run_network = executable('run-network', 'run-network.c', 'network-soundness.c',
  dependencies: engine_test_dep)
with_oracle = find_program('with-oracle')
onnx_env = {
  'DETECT_TEST_RUN_NETWORK': run_network.full_path(),
  'DETECT_TEST_NETWORKS': get_option('test-networks'),
}

foreach backend, env : backend_envs
  foreach name : ['agreement', 'real-networks']
    test('onnx-@0@-@1@'.format(name, backend), with_oracle,
      args: files(name + '.py'), depends: run_network,
      env: env + onnx_env, suite: ['engine', 'sweep', backend], timeout: 600)
  endforeach
endforeach
test('onnx-refusals', with_oracle,
  args: files('refusals.py'), depends: run_network,
  env: backend_envs['cpu'] + onnx_env, suite: 'engine', timeout: 600)

if get_option('fuzz')
  executable('fuzz-onnx', 'fuzz-onnx.c', 'network-soundness.c',
    link_args: '-fsanitize=fuzzer',
    dependencies: engine_dep)
endif
