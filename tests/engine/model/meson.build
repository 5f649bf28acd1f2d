model_test_support = static_library('modeltests', 'model-helpers.c', 'invariants.c',
  c_args: '-DSAMPLES_DIR="@0@"'.format(meson.current_source_dir() / 'samples'),
  dependencies: engine_dep)

foreach name : ['cascade-models', 'hog-models', 'files']
  test('model-' + name,
    executable('model-' + name, name + '.c',
      link_with: model_test_support,
      dependencies: engine_dep),
    env: test_env, protocol: 'tap', suite: 'engine', timeout: 120)
endforeach

test('model-opencv', python,
  args: [files('opencv-writers.py'), executable('print-digests', 'print-digests.c',
    link_with: model_test_support, dependencies: engine_dep)],
  env: test_env, suite: ['engine', 'slow'], timeout: 300)

if get_option('fuzz')
  foreach name, kind : {'cascade': 'DET_MODEL_CASCADE', 'hog': 'DET_MODEL_HOG'}
    executable('fuzz-' + name, 'fuzz-model.c',
      c_args: '-DFUZZ_KIND=' + kind,
      link_args: '-fsanitize=fuzzer',
      link_with: model_test_support,
      dependencies: engine_dep)
  endforeach
endif
