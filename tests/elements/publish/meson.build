if 'detectmqttsink' not in elements
  test('mqtt', find_program('sh'), suite: 'publish',
    args: ['-c', 'echo "SKIP: built without libmosquitto"; exit 77'])
  subdir_done()
endif

test('outbox', executable('outbox', 'outbox.c', outbox_sources,
    dependencies: engine_dep),
  suite: 'publish')

foreach name : ['delivery', 'security']
  test('mqtt-' + name, executable(name, name + '.c', broker_sources, 'sink.c',
      dependencies: [element_test_dep, mosquitto_dep],
      export_dynamic: true),
    env: test_env, depends: plugin, suite: 'publish', timeout: 300)
endforeach
