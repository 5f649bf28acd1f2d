if with_examples and 'detectmqttsink' in elements
  test('site', executable('site', 'site.c', broker_sources,
      dependencies: [engine_test_dep, mosquitto_dep, dependency('gio-2.0')]),
    env: test_env + {
      'SITE_PROGRAM': site.full_path(),
      'SITE_PYTHON': python.full_path(),
      'SITE_RTSP_SERVER': meson.current_source_dir() / 'rtsp-server.py',
    },
    depends: [plugin, site], suite: 'publish', timeout: 300)
endif

test('track-bench', python,
  args: ['-B', files('track-bench.py'), meson.project_source_root() / 'bench'],
  env: track_env, depends: plugin, suite: ['track', 'slow'], timeout: 120)

if soup_dep.found()
  test('models', python,
    args: ['-B', files('models.py'),
      executable('models', 'models-table.c', dependencies: models_program_dep), models_program],
    suite: 'programs', timeout: 300)
endif
