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

if with_examples
  test('site-contexts',
    executable('contexts', 'contexts.c', 'mock-camera.c', dependencies: site_dep),
    env: test_env, depends: plugin, suite: 'programs', timeout: 300)

  test('site-backlog', executable('backlog', 'backlog.c', dependencies: [site_dep, check_dep]),
    env: test_env, suite: 'programs')

  mock_camera = shared_module('gstmockcamera', 'mock-camera.c', dependencies: gst_deps)
  slow_decoder = shared_module('gstslowdecoder', 'slow-decoder.c', dependencies: gst_deps)
  with_publisher = 'detectmqttsink' in elements
  foreach name : ['lists', 'staying-up', 'crowds', 'snapshots'] + (with_publisher ? ['announcing'] : [])
    test('site-' + name, python, args: ['-B', files(name + '.py')],
      env: test_env + {
        'SITE_PROGRAM': site.full_path(),
        'SITE_MOCK_CAMERA': mock_camera.full_path(),
        'SITE_SLOW_DECODER': slow_decoder.full_path(),
        'SITE_HAS_MQTT': with_publisher.to_string(),
        'SITE_HAS_CNN': (with_cnn and get_option('yunet')).to_string(),
        'SITE_HAS_SQLITE': sqlite_dep.found().to_string(),
      },
      depends: [plugin, site, mock_camera, slow_decoder], suite: ['programs', 'slow'], timeout: 600)
  endforeach
endif

subdir('history')
subdir('web')
