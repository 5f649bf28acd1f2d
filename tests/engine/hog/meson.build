hog_test_dep = declare_dependency(
  link_with: static_library('hogtests', 'made-up-hog.c', 'oracle.c',
    dependencies: engine_dep),
  dependencies: searches_dep)

hog_scanner = executable('hog-scanner', 'hog-scanner.c', dependencies: hog_test_dep)
foreach backend, env : backend_envs
  test('hog-scanner-' + backend, hog_scanner,
    args: fixed_seed, env: env, suite: ['engine', 'sweep', backend], timeout: 300)
endforeach

test('hog-opencv', python,
  args: [files('opencv-scores.py'),
    executable('print-scores', 'print-scores.c', dependencies: hog_test_dep)],
  env: test_env, suite: ['engine', 'sweep', 'slow'], timeout: 300)
