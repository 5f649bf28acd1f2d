install_headers('gst/cudadetect/pyramid.h', 'gst/cudadetect/results.h',
  subdir: 'gstreamer-1.0/gst/cudadetect')

# The headers are all that an application needs: there is no library to link.
import('pkgconfig').generate(
  name: 'gstreamer-cudadetect-1.0',
  description: 'Headers to read the results of the cudadetect elements',
  subdirs: 'gstreamer-1.0',
  requires: ['gstreamer-1.0', 'gstreamer-video-1.0'])

cudadetect_dep = declare_dependency(
  include_directories: include_directories('.'),
  dependencies: gst_deps)
meson.override_dependency('gstreamer-cudadetect-1.0', cudadetect_dep)
