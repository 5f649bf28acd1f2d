cpu_test_support = static_library('cpu-test-support', 'made-up-cascade.c',
  dependencies: engine_dep)

foreach name : ['cascade', 'conversion', 'frame', 'margins', 'pixels', 'sieve']
  test('cpu-' + name,
    executable('cpu-' + name, name + '.c',
      link_with: cpu_test_support, dependencies: searches_dep),
    args: fixed_seed,
    env: test_env, protocol: 'tap', suite: ['cpu-routines', 'cpu'], timeout: 300)
endforeach

test('hog-routines',
  executable('hog-routines', 'hog-routines.c', dependencies: hog_test_dep),
  args: fixed_seed,
  env: test_env, protocol: 'tap', suite: ['cpu-routines', 'sweep'], timeout: 300)

test('cpu-due-windows',
  executable('cpu-due-windows', 'due-windows.c',
    link_with: cpu_test_support, dependencies: hog_test_dep),
  args: fixed_seed,
  env: test_env, protocol: 'tap', suite: ['cpu-routines', 'cpu'], timeout: 300)

if with_cnn
  subdir('cnn')
endif
