plugin_sources = files('plugin.c')
plugin_deps = [engine_dep, gst_deps]
# The names given to GST_ELEMENT_REGISTER_DEFINE; options leave some out.
elements = []

subdir('results')
subdir('base')
subdir('detect')
subdir('track')
subdir('scene')
subdir('output')
subdir('publish')

element_list = ''
foreach element : elements
  element_list += ' ACTION (@0@)'.format(element)
endforeach
config.set('FOR_EACH_ELEMENT(ACTION)', element_list)

plugin = shared_module('gstcudadetect', plugin_sources,
  dependencies: plugin_deps,
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0')
plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')
