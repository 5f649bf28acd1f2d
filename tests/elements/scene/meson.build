scene_harness_dep = declare_dependency(
  link_with: static_library('scene-harness', 'harness.c', 'walk.c',
    dependencies: element_test_dep),
  dependencies: [element_test_dep, results_dep])

foreach name : ['cudaheatmap'] + (with_hessian ? ['cudahessian'] : [])
  program = executable(name, name + '.c', dependencies: [scene_harness_dep, pictures_dep])
  foreach backend, env : backend_envs
    test('@0@-@1@'.format(name, backend),
      backend == 'cuda' ? with_gpu_data : program,
      args: backend == 'cuda' ? [program] : [],
      depends: plugin, env: env, suite: ['scene', backend], timeout: 300)
  endforeach
endforeach

if with_cuda
  test('scene-faults',
    executable('scene-faults', 'scene-faults.c',
      dependencies: [scene_harness_dep, stand_in_dep]),
    depends: plugin, env: stand_in_env, suite: 'scene', timeout: 300)
endif
