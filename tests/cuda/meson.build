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
foreach name : ['cascades', 'frames', 'frozen', 'hog']
  programs += {name: executable(name, name + '.c', link_with: pair, dependencies: searches_dep)}
endforeach

runs = [['frames', '/'], ['frozen', '/'], ['hog', '/']]
# Each cascade takes a second to compile, so these run side by side.
foreach group : ['/haar', '/lbp', '/users', '/cut', '/made-up', '/clips']
  runs += [['cascades', group]]
endforeach
foreach run : runs
  test((run[0] + run[1]).strip('/'), with_gpu_data,
    args: [programs[run[0]], '-p', run[1]],
    env: backend_envs['cuda'], suite: ['kernels', 'cuda'], timeout: 600)
endforeach
