subdir('redact')
subdir('site')

test('track-bench', python,
  args: ['-B', files('track-bench.py'), meson.project_source_root() / 'bench'],
  env: test_env, depends: plugin, suite: ['programs', 'slow'], timeout: 120)

if soup_dep.found()
  test('models', python,
    args: ['-B', files('models.py'),
      executable('models', 'models-table.c', dependencies: models_program_dep), models_program],
    suite: 'programs', timeout: 300)
else
  test('models', skip, args: 'built without libsoup', suite: 'programs')
endif
