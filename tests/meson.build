check_dep = dependency('gstreamer-check-1.0', required: get_option('tests'))
if not check_dep.found()
  subdir_done()
endif

# Debian's OpenCV and GStreamer bindings belong to its own interpreter.
python = find_program('/usr/bin/python3', 'python3')

with_gpu_data = find_program('cuda/with-data')

test_env = {
  'GST_PLUGIN_PATH': plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  # Less than Meson's limit, so that gst-check names a test that hangs.
  'CK_DEFAULT_TIMEOUT': '150',
  'DETECT_TEST_SAMPLES': get_option('test-samples'),
  'DETECT_TEST_MODELS': get_option('test-models'),
  'DETECT_TEST_CLIPS': meson.current_build_dir() / 'data',
}

# A test that depends on the back end is registered once for each of these.
backend_envs = {}
foreach backend : ['cpu', 'cuda']
  backend_envs += {backend: test_env + {'DETECT_TEST_BACKEND': backend}}
endforeach

foreach folder : ['support', 'engine', 'cpu', 'cuda', 'elements', 'programs', 'project']
  subdir(folder)
endforeach
