output_test_dep = declare_dependency(
  link_with: static_library('outputsupport', 'support.c',
    dependencies: [base_dep, check_dep]),
  dependencies: [base_dep, check_dep])

output_tests = {}
foreach name : ['results', 'json', 'overlay', 'hiding'] + (analytics_dep.found() ? ['analytics'] : [])
  output_tests += {name: executable(name, name + '.c',
    dependencies: output_test_dep)}
  test('output-' + name, output_tests[name],
    env: test_env, depends: plugin, suite: 'output', timeout: 120)
endforeach

test('output-json-commas', find_program('with-commas'), args: output_tests['json'],
  env: test_env, depends: plugin, suite: 'output')

test('output-overlay-no-fonts', output_tests['overlay'],
  env: test_env + {'FONTCONFIG_FILE': meson.current_source_dir() / 'no-fonts.conf'},
  depends: plugin, suite: 'output', timeout: 120)

test('output-megamind', python, args: files('megamind.py'),
  env: test_env, depends: plugin, suite: ['output', 'slow'], timeout: 300)
