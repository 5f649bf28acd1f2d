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
broker_sources = files('broker.c')

if with_cnn
  made_up_network_dep = declare_dependency(
    link_with: static_library('made-up-network', 'made-up-network.c', 'naive-steps.c',
      dependencies: engine_dep),
    dependencies: engine_dep)
endif

if with_cuda
  subdir('stand-in')
endif
