cpu_sources += files('attention.c', 'convolutions.c', 'demand.c', 'executor.c',
  'resampling.c', 'runner.c', 'tiling.c', 'weights.c')

routines += [
  ['cnn/input-rows.c', [], unrolled],
  ['cnn/input-routines.c', '-fno-trapping-math', unrolled],
  ['cnn/input-routines-avx2.c', [], unrolled],
  # Steps need only agree within rounding, so these may be fused.
  ['cnn/step-routines.c', ['-ffp-contract=fast', '-fno-trapping-math'], unrolled],
  ['cnn/step-routines-avx2.c', [], unrolled],
]
if with_avx2
  routines += [['cnn/step-routines-avx512.c', [avx2_args, '-mavx512dq'], unrolled]]
endif
