cpu_sources = files('conversion.c', 'device.c', 'frame.c', 'pixels.c', 'watcher.c',
  'window/due-patches.c', 'window/levels.c', 'window/tile-scanner.c',
  'cascade/cascade-exact.c', 'cascade/cascade-scanner.c', 'cascade/sieve.c',
  'cascade/sieve-model.c',
  'hog/hog-exact.c', 'hog/hog-fast.c', 'hog/hog-scanner.c', 'hog/hog-tile.c',
  'heat/heat-grid.c')

with_avx2 = host_machine.cpu_family() == 'x86_64'
avx2_args = ['-mavx2', '-mfma', '-mbmi', '-mbmi2']
config.set('HAVE_AVX2', with_avx2)

# Sanitizers make unrolled code slow to compile.
unrolled = get_option('b_sanitize') == 'none' ? ['optimization=3'] : []

# Inner loops, each with its compiler flags and options.
routines = [
  ['pixels-avx2.c', [], []],
  # Unrolled, the loops that the compiler has vectorised stay in registers.
  ['cascade/sieve-routines.c', '-funroll-loops', []],
  ['cascade/sieve-integrals-avx2.c', [], []],
  ['cascade/sieve-stages-avx2.c', [], []],
  # No result changes without errno and traps, and the scalar loops vectorise.
  ['hog/hog-routines.c', ['-fno-math-errno', '-fno-trapping-math'], unrolled],
  ['hog/hog-routines-avx2.c', [], unrolled],
]
# These loops need the unswitching and the vectors of -O3.
foreach name : ['draw', 'layer', 'line', 'obscure']
  routines += [['draw/@0@.c'.format(name), [], ['optimization=3']]]
endforeach
if with_hessian
  cpu_sources += files('keypoints/keypoint-finder.c')
  routines += [['keypoints/hessian-routines.c', [], ['optimization=3']],
    ['keypoints/hessian-routines-avx2.c', [], ['optimization=3']]]
endif
if with_cnn
  subdir('cnn')
endif
foreach file : routines
  is_avx2 = file[0].endswith('-avx2.c')
  if with_avx2 or not is_avx2
    engine_libraries += static_library(file[0].underscorify(), file[0],
      c_args: [file[1], is_avx2 ? avx2_args : []],
      override_options: file[2],
      include_directories: project_includes,
      dependencies: glib_dep,
      pic: true)
  endif
endforeach
