bench_dep = declare_dependency(
  link_with: static_library('benchsupport', 'measure.c', 'launch.c',
    include_directories: project_includes,
    dependencies: [gst_deps, math_dep]),
  include_directories: project_includes)

executable('bench-engine', 'engine.c', dependencies: [bench_dep, engine_dep])

bench_app_dep = dependency('gstreamer-app-1.0', required: false)
if bench_app_dep.found()
  foreach name : ['pipeline', 'streams']
    executable('bench-' + name, name + '.c',
      dependencies: [bench_dep, bench_app_dep])
  endforeach
endif

if not check_dep.found()
  subdir_done()
endif
executable('bench-output', 'output.c', dependencies: [buffers_dep, check_dep])
executable('bench-crowd', 'crowd.c', dependencies: [buffers_dep, check_dep])
if with_hessian
  executable('bench-keypoints', 'keypoints.c',
    link_with: dlib_oracle, dependencies: engine_dep)
endif
