# The caches of GLib and of each thread's malloc would count as memory in use.
element_env = {
  'G_SLICE': 'always-malloc',
  'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0',
}
if get_option('b_sanitize') != 'none'
  element_env += {'DETECT_TEST_SANITIZED': '1'}
endif

# The folders fill these with programs, by the name of their test.
on_any_backend = {}  # for elements that have no back end
on_each_backend = {}
on_stand_in = {}  # for the CUDA back end's host code; never on a real GPU
# These read how much memory the whole GPU has free.
alone_on_gpu = []

foreach folder : ['base', 'detect', 'results', 'track', 'scene', 'output', 'publish']
  subdir(folder)
endforeach

foreach name, program : on_any_backend
  test(name, program, env: backend_envs['cpu'] + element_env, depends: plugin,
    suite: 'elements', timeout: 300)
endforeach

foreach name, program : on_each_backend
  foreach backend, env : backend_envs
    test('@0@-@1@'.format(name, backend), program,
      env: env + element_env, depends: plugin, suite: ['elements', backend],
      is_parallel: backend == 'cpu' or name not in alone_on_gpu, timeout: 300)
  endforeach
endforeach

if not with_cuda
  test('on-stand-in', skip, args: 'built without the CUDA back end', suite: 'elements')
  subdir_done()
endif

stand_in_env = environment(backend_envs['cpu'] + element_env)
stand_in_env.prepend('LD_LIBRARY_PATH', stand_in_dir)
# A registry without nvcodec, which would take the stand-in for a driver and hang.
# tools/sanitize fills the usual one beforehand, so nothing is scanned there.
if get_option('b_sanitize') == 'none'
  stand_in_env.set('GST_REGISTRY', stand_in_dir / 'registry.bin')
  stand_in_env.set('GST_PLUGIN_LOADING_WHITELIST',
    'gstreamer:gst-plugins-base:gst-plugins-good:gst-cudadetect')
endif

foreach name, program : on_stand_in
  test(name, program, env: stand_in_env, depends: plugin, suite: 'elements', timeout: 300)
endforeach
