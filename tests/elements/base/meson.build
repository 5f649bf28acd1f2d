foreach name : ['video', 'flow', 'queries', 'churn', 'reporting']
  on_each_backend += {'base-' + name: executable(name, name + '.c', dependencies: harness_dep)}
endforeach
alone_on_gpu += 'base-churn'

long_run = executable('long-run', 'long-run.c', dependencies: harness_dep)
foreach backend, env : backend_envs
  test('base-long-run-' + backend, long_run,
    env: env + element_env + {'DETECT_TEST_FRAMES': '50000'},
    depends: plugin, suite: ['elements', backend],
    is_parallel: backend == 'cpu', timeout: 300)
  test('base-million-frames-' + backend, long_run,
    env: env + element_env + {'CK_DEFAULT_TIMEOUT': '800'},
    depends: plugin, suite: ['endurance', backend, 'slow'],
    is_parallel: backend == 'cpu', timeout: 900)
endforeach

test('base-decoder', executable('decoder', 'decoder.c', dependencies: harness_dep),
  env: backend_envs['cuda'], depends: plugin, suite: ['elements', 'cuda'], timeout: 300)

foreach name : with_cuda ? ['driver-faults', 'input-memory', 'cuda-memory'] : []
  on_stand_in += {'base-' + name:
    executable(name, name + '.c', dependencies: [harness_dep, stand_in_dep])}
endforeach
