nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
with_cuda = nvcc.found() and get_option('cuda').require(
  run_command(nvcc, '--version', check: true).stdout().split('release ')[1].split(',')[0].version_compare('>= 11.7'),
  error_message: 'nvcc is older than CUDA 11.7').allowed()
if not with_cuda
  message('No nvcc from CUDA 11.7 on, or cuda=disabled: this build has only the CPU back end.')
  cuda_sources = files('absent.c')
  cuda_deps = []
  subdir_done()
endif

# Only cuda.h is needed: nothing of the toolkit is linked.
fs = import('fs')
toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))
header_args = []
foreach folder : [toolkit, toolkit / 'targets' / host_machine.cpu_family() + '-linux']
  if fs.is_file(folder / 'include/cuda.h') and folder != '/usr'
    header_args = ['-isystem', folder / 'include']
  endif
endforeach
cuda_deps = [declare_dependency(compile_args: header_args), dependency('dl')]

# Code for one architecture also runs on the later ones of its generation.
architectures = get_option('cuda-architectures')
if architectures.length() == 0
  known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  foreach architecture : ['75', '80', '86', '87', '89', '90', '100', '110', '120']
    if 'sm_' + architecture in known
      architectures += architecture
    endif
  endforeach
endif
portable = 'compute_@0@'.format(architectures[0])
fatbin_args = ['--fatbin', '-Xfatbin=-compress-all', '-gencode=arch=@0@,code=@0@'.format(portable)]
foreach architecture : architectures
  fatbin_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(architecture)
endforeach

cuda_sources = files('device.c', 'driver.c', 'event.c', 'frame.c', 'memory.c', 'resizer.c',
  'sequence.c', 'stream.c', 'watcher.c',
  'window/lane-scanner.c', 'window/lanes.c',
  'cascade/cascade-scanner.c', 'cascade/chunks.c', 'cascade/generator.c',
  'cascade/integers.c', 'cascade/node-tests.c', 'cascade/program.c',
  'cascade/ptx-writer.c', 'cascade/shape.c', 'cascade/stage-order.c',
  'cascade/stage-sums.c',
  'hog/hog-scanner.c', 'hog/hog-weights.c',
  'draw/draw.c', 'draw/parcel.c', 'heat/heat-grid.c')
# NAME.cu becomes the array det_NAME_fatbin.
cuda_kernels = files('pixels.cu', 'watch.cu',
  'cascade/cascade-global.cu', 'cascade/cascade-shared.cu', 'cascade/cascade-skip.cu',
  'hog/hog-blocks.cu', 'hog/hog-confirm.cu', 'hog/hog-exact.cu', 'hog/hog-scores.cu',
  'draw/draw.cu', 'heat/heat.cu')
# These become det_NAME_75_ptx and det_NAME_80_ptx as well.
cuda_templates = files('cascade/cascade-shared.cu')
if with_cnn
  cuda_sources += files('cnn/graph.c', 'cnn/graph-pool.c', 'cnn/launches.c', 'cnn/runner.c',
    'cnn/weights.c')
  cuda_kernels += files('cnn/cnn-dense.cu', 'cnn/cnn-ends.cu', 'cnn/cnn-mixing.cu',
    'cnn/cnn-separable.cu')
endif
if with_hessian
  cuda_sources += files('keypoints/keypoint-finder.c')
  cuda_kernels += files('keypoints/hessian.cu')
endif

images = []
foreach kernel : cuda_kernels
  images += [[kernel, '@BASENAME@.fatbin', fatbin_args]]
endforeach
foreach kernel : cuda_templates
  foreach version : ['75', '80']
    images += [[kernel, '@BASENAME@-' + version + '.ptx', ['--ptx', '-arch=compute_' + version]]]
  endforeach
endforeach

foreach image : images
  code = custom_target(input: image[0], output: image[1], depfile: image[1] + '.d',
    # Fused multiply-adds are written out where the CPU may differ.
    command: [nvcc, image[2], '-std=c++17', '--fmad=false',
      get_option('werror') ? ['--Werror=all-warnings'] : [],
      '-I', meson.project_source_root(), '-MD', '-MF', '@DEPFILE@',
      '-o', '@OUTPUT@', '@INPUT@'])
  cuda_sources += custom_target(input: code, output: '@PLAINNAME@.c',
    command: [embed, '@INPUT@', '@OUTPUT@'])
endforeach
