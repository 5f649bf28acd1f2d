track_env = test_env + {'DETECT_TEST_DATA': meson.current_source_dir() / 'data'}

foreach name : ['zones', 'zone-files']
  test(name, executable(name, name + '.c', dependencies: engine_test_dep),
    env: track_env, protocol: 'tap', suite: 'engine', timeout: 120)
endforeach

if get_option('fuzz')
  foreach name : ['zone-file', 'state-file']
    executable('fuzz-' + name, 'fuzz-@0@.c'.format(name),
      dependencies: engine_dep, link_args: '-fsanitize=fuzzer')
  endforeach
endif
