project('gst-cudadetect', 'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.62',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')

# Fused multiply-adds would make results depend on the compiler and the machine.
add_project_arguments('-D_GNU_SOURCE', '-ffp-contract=off',
  '-fvisibility=hidden', '-Wno-unused-parameter', '-Wshadow', '-Wvla',
  '-Wmissing-prototypes', language: 'c')

glib_dep = dependency('glib-2.0', version: '>= 2.72')
math_dep = cc.find_library('m', required: false)
gst_deps = [
  dependency('gstreamer-1.0', version: '>= 1.22'),
  dependency('gstreamer-base-1.0'),
  dependency('gstreamer-video-1.0'),
]
with_hessian = get_option('hessian').allowed()
protobuf_dep = dependency('libprotobuf-c', required: get_option('cnn'))
protoc = find_program('protoc-c', 'protoc', required: get_option('cnn'), native: true)
with_cnn = protobuf_dep.found() and protoc.found()

config = configuration_data()
config.set_quoted('PACKAGE', meson.project_name())
config.set_quoted('VERSION', meson.project_version())
config.set('HAVE_HESSIAN', with_hessian)
config.set('HAVE_CNN', with_cnn)
embed = find_program('tools/embed.py')
project_includes = include_directories('.', 'include')

subdir('include')
subdir('engine')
subdir('cpu')
subdir('cuda')

engine_dep = declare_dependency(
  link_with: static_library('engine', engine_sources, cpu_sources, cuda_sources,
    include_directories: project_includes,
    dependencies: [engine_deps, cuda_deps],
    link_whole: engine_libraries,
    pic: true),
  include_directories: project_includes,
  dependencies: engine_deps)

subdir('gst')
subdir('pipelines')
if get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
  subdir('tests')
  subdir('bench')
endif

configure_file(output: 'config.h', configuration: config)
summary('CUDA back end', with_cuda, bool_yn: true)
summary('Elements', ', '.join(elements))
