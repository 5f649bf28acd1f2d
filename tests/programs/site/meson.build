if with_examples and 'detectmqttsink' in elements
  site_test = executable('site', 'site.c', dependencies: [broker_dep, dependency('gio-2.0')])
  # One test each, so that a skip is not hidden behind the others' pass.
  foreach name : ['bad-input', 'shards', 'outages']
    test('site-' + name, site_test, args: ['-p', '/site/' + name],
      env: test_env + {
        'SITE_PROGRAM': site.full_path(),
        'SITE_PYTHON': python.full_path(),
        'SITE_RTSP_SERVER': meson.current_source_dir() / 'rtsp-server.py',
      },
      depends: [plugin, site], suite: 'programs', timeout: 300)
  endforeach
else
  test('site', skip, args: 'built without the examples or libmosquitto', suite: 'programs')
endif

subdir('history')
subdir('web')
