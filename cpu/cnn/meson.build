cpu_sources += files('attention.c', 'convolutions.c', 'executor.c', 'input-rows.c',
  'resampling.c', 'runner.c', 'tiling.c', 'weights.c')

routines += [
  ['cnn/input-routines.c', [], unrolled],
  ['cnn/input-routines-avx2.c', [], unrolled],
  # Layers need only agree within rounding, so these may be fused.
  ['cnn/layer-routines.c', ['-ffp-contract=fast', '-fno-trapping-math'], unrolled],
  ['cnn/layer-routines-avx2.c', [], unrolled],
]
