program = executable('heat', 'heat.c', dependencies: engine_test_dep)
foreach backend, env : backend_envs
  test('heat-' + backend,
    backend == 'cuda' ? with_gpu_data : program,
    args: backend == 'cuda' ? [program] : [],
    env: env, suite: ['engine', backend], timeout: 300)
endforeach
