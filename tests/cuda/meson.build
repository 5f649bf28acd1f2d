if not with_cuda
  subdir_done()
endif

ptxas = find_program(fs.parent(nvcc.full_path()) / 'ptxas', 'ptxas')
test('generated-ptx',
  executable('generated-ptx', 'generated-ptx.c',
    dependencies: [engine_test_dep, cuda_deps]),
  args: ptxas.full_path(), env: test_env, suite: ['kernels', 'slow'], timeout: 120)

pair = static_library('pair', 'pair.c', dependencies: searches_dep)
executable('one-crop', 'one-crop.c', link_with: pair, dependencies: searches_dep)
programs = {}
foreach name : ['cascades', 'frames', 'frozen', 'gate', 'hog', 'unfinished']
  programs += {name: executable(name, name + '.c', link_with: pair,
    dependencies: [searches_dep, cuda_deps])}
endforeach

foreach name : ['frames', 'frozen', 'gate', 'unfinished']
  test(name, with_gpu_data, args: programs[name],
    env: backend_envs['cuda'], suite: ['kernels', 'cuda'], timeout: 600)
endforeach

test('drawings',
  executable('drawings', 'drawings.c', '../../gst/base/gstdetectcaps.c',
    dependencies: [engine_test_dep, gst_deps]),
  args: ['-m', 'thorough'], env: backend_envs['cuda'], suite: ['kernels', 'cuda'], timeout: 600)

# Groups run side by side, as each cascade takes a second to compile, and each
# reports its own skip.
foreach name, groups : {
    'cascades': ['/haar', '/lbp', '/users', '/cut', '/made-up', '/clips'],
    'hog': ['/built-in', '/users', '/made-up']}
  foreach group : groups
    test(name + group, with_gpu_data, args: [programs[name], '-p', group],
      env: backend_envs['cuda'], suite: ['kernels', 'cuda'], timeout: 600)
  endforeach
endforeach

if with_cnn and get_option('yunet')
  test('networks',
    executable('networks', 'networks.c', dependencies: [engine_test_dep, made_up_network_dep]),
    args: ['-m', 'thorough', 'yunet'],
    env: backend_envs['cuda'], suite: ['kernels', 'cuda'], timeout: 600)
endif
