foreach name : ['detectjson', 'overlay', 'drawing']
  on_any_backend += {'output-' + name:
    executable(name, name + '.c', dependencies: [harness_dep, base_dep])}
endforeach

foreach name : ['hiding', 'lead']
  on_any_backend += {'output-' + name:
    executable(name, name + '.c', 'chequer.c', dependencies: [harness_dep, base_dep])}
endforeach

foreach name : ['failing-closed', 'random-chains']
  on_any_backend += {'output-' + name:
    executable(name, name + '.c', 'trial.c', dependencies: harness_dep)}
endforeach

test('output-detectjson-commas', find_program('with-commas'),
  args: on_any_backend['output-detectjson'],
  env: backend_envs['cpu'], depends: plugin, suite: 'elements', timeout: 300)

test('output-overlay-no-fonts', on_any_backend['output-overlay'],
  env: backend_envs['cpu'] + {'FONTCONFIG_FILE': meson.current_source_dir() / 'no-fonts.conf'},
  depends: plugin, suite: 'elements', timeout: 300)

test('output-megamind', python, args: files('megamind.py'),
  env: test_env, depends: plugin, suite: ['elements', 'slow'], timeout: 300)
