detect_test_dep = declare_dependency(
  link_with: static_library('detectfixture', 'fixture.c',
    dependencies: element_test_dep),
  dependencies: [element_test_dep, cc.find_library('dl', required: false)])
# The caches of GLib and of each thread's malloc would count as memory in use.
detect_env = {
  'G_SLICE': 'always-malloc',
  'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0',
}
if get_option('b_sanitize') != 'none'
  detect_env += {'DETECT_TEST_DIVISOR': '20'}
endif

foreach name : ['video', 'flow', 'properties', 'sharing', 'endurance']
  program = executable(name, name + '.c',
    dependencies: detect_test_dep)
  foreach backend, env : backend_envs
    test('detect-@0@-@1@'.format(name, backend), program,
      env: env + detect_env,
      depends: plugin,
      suite: ['detect', backend],
      # It reads how much memory the whole GPU has free.
      is_parallel: name != 'endurance' or backend == 'cpu',
      timeout: 300)
  endforeach
endforeach

test('detect-decoder',
  executable('decoder', 'decoder.c', dependencies: detect_test_dep),
  env: backend_envs['cuda'],
  depends: plugin,
  suite: ['detect', 'cuda'],
  timeout: 300)

if not with_cuda
  subdir_done()
endif

# These run the CUDA back end's host code, and never touch a real GPU.
stand_in_env = environment(backend_envs['cpu'] + detect_env)
stand_in_env.prepend('LD_LIBRARY_PATH', stand_in_dir)
# A registry without nvcodec, which would take the stand-in for a driver and hang.
# tools/sanitize fills the usual one beforehand, so nothing is scanned there.
if get_option('b_sanitize') == 'none'
  stand_in_env.set('GST_REGISTRY', stand_in_dir / 'registry.bin')
  stand_in_env.set('GST_PLUGIN_LOADING_WHITELIST',
    'gstreamer:gst-plugins-base:gst-plugins-good:gst-cudadetect')
endif

foreach name : ['driver-faults', 'input-memory', 'cuda-memory']
  test('detect-' + name,
    executable(name, name + '.c',
      dependencies: [detect_test_dep, stand_in_dep]),
    env: stand_in_env,
    depends: plugin,
    suite: 'detect',
    timeout: 300)
endforeach
