foreach name : ['bad-settings', 'scan-settings', 'live-changes', 'parents', 'bus-messages',
    'cudapyramid', 'sharing', 'orientation', 'perspective']
  on_each_backend += {'detect-' + name: executable(name, name + '.c', dependencies: harness_dep)}
endforeach

# It loads the plugin into a program that no sanitizer has instrumented.
test('detect-own-hog', python, args: files('own-hog.py'),
  env: test_env, depends: plugin, suite: ['elements', 'slow'], timeout: 300)

if not with_cnn
  test('detect-cudacnn', skip, args: 'built without cudacnn', suite: 'elements')
  subdir_done()
endif

portrait = custom_target(input: meson.project_source_root() / 'docs/faces.jpg',
  output: 'faces.jpg.c', command: [embed, '@INPUT@', '@OUTPUT@'])
foreach name, sources : {'cnn-classes': 'spots.c', 'cnn-color': 'spots.c',
    'cnn-settings': 'spots.c', 'cnn-models': [], 'cnn-faces': portrait}
  on_each_backend += {'detect-' + name:
    executable(name, name + '.c', sources, dependencies: harness_dep)}
endforeach
