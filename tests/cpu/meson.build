cpu_test_support = static_library('cpu-test-support', 'made-up-cascade.c',
  dependencies: engine_dep)

# Run by hand, they take a new seed each time.
foreach name : ['cascade', 'frame', 'margins', 'pixels', 'sieve']
  test('cpu-' + name,
    executable('cpu-' + name, name + '.c',
      link_with: cpu_test_support, dependencies: searches_dep),
    args: '--seed=R02S0123456789abcdef0123456789abcdef',
    env: test_env, protocol: 'tap', suite: 'cpu', timeout: 300)
endforeach

test('hog-routines',
  executable('hog-routines', 'hog-routines.c', dependencies: hog_test_dep),
  env: test_env, protocol: 'tap', suite: 'hog', timeout: 300)
