stand_in_dep = declare_dependency(
  link_with: shared_library('cuda', 'calls.c', 'ledger.c', 'stubs.c',
    soversion: '1',
    include_directories: project_includes,
    dependencies: [glib_dep, cuda_deps]),
  dependencies: cuda_deps)
stand_in_dir = meson.current_build_dir()
