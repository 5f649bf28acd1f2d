cpu_sources = files('device.c', 'frame.c', 'pixels.c',
  'window/levels.c', 'window/tile-scanner.c',
  'cascade/cascade-exact.c', 'cascade/cascade-scanner.c', 'cascade/sieve.c',
  'cascade/sieve-model.c',
  'hog/hog-exact.c', 'hog/hog-fast.c', 'hog/hog-scanner.c', 'hog/hog-tile.c',
  'heat/heat-grid.c')

with_avx2 = host_machine.cpu_family() == 'x86_64'
avx2_args = ['-mavx2', '-mfma', '-mbmi', '-mbmi2']
config.set('HAVE_AVX2', with_avx2)

# Sanitizers make unrolled code slow to compile.
unrolled = get_option('b_sanitize') == 'none' ? ['optimization=3'] : []

# Each is a name, sources, compiler flags and options.
tuned = [
  # Unrolled, the loops that the compiler has vectorised stay in registers.
  ['sieve', 'cascade/sieve-routines.c', '-funroll-loops', []],
  # No result changes without errno and traps, and the scalar loops vectorise.
  ['hog', 'hog/hog-routines.c', ['-fno-math-errno', '-fno-trapping-math'], unrolled],
  # These loops need the unswitching and the vectors of -O3.
  ['draw', ['draw/draw.c', 'draw/layer.c', 'draw/line.c', 'draw/obscure.c'], [],
    ['optimization=3']],
]
if with_avx2
  tuned += [
    ['avx2', ['pixels-avx2.c', 'cascade/sieve-integrals-avx2.c',
      'cascade/sieve-stages-avx2.c'], avx2_args, []],
    ['hog-avx2', 'hog/hog-routines-avx2.c', avx2_args, unrolled],
  ]
endif
if with_hessian
  cpu_sources += files('keypoints/keypoint-finder.c')
  tuned += [['hessian', 'keypoints/hessian-rows.c',
    '-DROWS_TABLE=det_hessian_rows_plain', ['optimization=3']]]
  if with_avx2
    tuned += [['hessian-avx2', 'keypoints/hessian-rows.c',
      ['-DROWS_TABLE=det_hessian_rows_avx2', avx2_args], ['optimization=3']]]
  endif
endif
foreach part : tuned
  engine_libraries += static_library(part[0], part[1],
    c_args: part[2],
    override_options: part[3],
    include_directories: project_includes,
    dependencies: glib_dep,
    pic: true)
endforeach
