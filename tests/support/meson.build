engine_test_dep = declare_dependency(
  link_with: static_library('testsupport', 'backend.c',
    dependencies: engine_dep),
  dependencies: engine_dep)
element_test_dep = declare_dependency(
  dependencies: [engine_test_dep, check_dep, gst_deps])
pictures_dep = declare_dependency(
  link_with: static_library('pictures', 'pictures.c',
    dependencies: element_test_dep),
  dependencies: element_test_dep)

buffers_dep = declare_dependency(
  link_with: static_library('buffers', 'buffers.c', dependencies: results_dep),
  dependencies: results_dep)
harness_deps = [buffers_dep, element_test_dep, cc.find_library('dl', required: false)]
harness_networks = []
foreach name : ['square.onnx', 'colors.onnx']
  harness_networks += custom_target(input: 'networks' / name, output: name + '.c',
    command: [embed, '@INPUT@', '@OUTPUT@'])
endforeach
harness_dep = declare_dependency(
  link_with: static_library('harness', 'harness.c', 'memory-gauge.c', 'playback.c',
    'suite.c', 'targets.c', 'temporary.c', harness_networks, dependencies: harness_deps),
  dependencies: harness_deps)

if 'detectmqttsink' in elements
  broker_dep = declare_dependency(
    link_with: static_library('broker', 'broker.c', 'children.c',
      dependencies: [engine_test_dep, mosquitto_dep]),
    dependencies: [engine_test_dep, mosquitto_dep])
endif

skip = find_program('skip')

if with_cnn
  made_up_network_dep = declare_dependency(
    link_with: static_library('made-up-network', 'made-up-network.c', 'naive-steps.c',
      dependencies: engine_dep),
    dependencies: engine_dep)
endif

if with_cuda
  subdir('stand-in')
endif
