# Taken from the options and not from `elements`, so that an element that is
# lost in any other way fails the tests.
release_left_out = with_examples ? [] : ['cudadetect-site']
if get_option('hessian').disabled()
  release_left_out += 'cudahessian'
endif
release_cc = meson.get_compiler('c')
release_mqtt = dependency('libmosquitto', version: '>= 2.0', required: get_option('mqtt'))
if not (release_mqtt.found() and release_cc.check_header('mosquitto.h', dependencies: release_mqtt))
  release_left_out += 'detectmqttsink'
endif

# Only these programs load the plugin, so the tests run under the sanitizers.
release_elements = executable('release-elements', 'elements.c', dependencies: gst_deps)
release_play = executable('release-play', 'play.c', dependencies: cudadetect_dep)

release_env = test_env + {
  'RELEASE_BUILD': meson.global_build_root(),
  'RELEASE_CC': ' '.join(release_cc.cmd_array()),
  'RELEASE_ELEMENTS': release_elements.full_path(),
  'RELEASE_LEFT_OUT': ' '.join(release_left_out),
  'RELEASE_PLAY': release_play.full_path(),
  'RELEASE_SITE': with_examples ? site.full_path() : '',
  'PYTHONDONTWRITEBYTECODE': '1',
}
release_depends = [plugin, release_elements, release_play] + (with_examples ? [site] : [])

foreach name : ['interface', 'stored']
  test('release-' + name, python, args: files(name + '.py'),
    env: release_env, depends: release_depends, suite: 'project', timeout: 300)
endforeach

run_target('record-release', command: [python, files('record.py'), meson.project_version()],
  env: release_env, depends: release_depends)
