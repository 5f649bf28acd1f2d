foreach name : ['group', 'mask', 'plan']
  test('scan-' + name,
    executable('scan-' + name, name + '.c', dependencies: engine_dep),
    suite: name == 'mask' ? 'engine' : ['engine', 'sweep'], timeout: 120)
endforeach

scan_scene_dep = declare_dependency(
  link_with: static_library('scanscene', 'scene.c',
    dependencies: searches_dep),
  dependencies: searches_dep)

scan_detector = executable('scan-detector', 'detector.c',
  dependencies: scan_scene_dep)
foreach backend, env : backend_envs
  test('scan-detector-' + backend, scan_detector,
    env: env, suite: ['engine', 'sweep', backend], timeout: 300)
endforeach

scan_perspective = executable('scan-perspective', 'perspective.c',
  dependencies: scan_scene_dep)
foreach backend, env : backend_envs
  test('scan-perspective-' + backend, scan_perspective,
    env: env, suite: ['engine', 'sweep', backend], timeout: 300)
endforeach

scan_program = executable('scan', 'scan.c', dependencies: scan_scene_dep)
foreach comparison : ['packaged', 'cut', 'made-up', 'users-cascades', 'hog',
    'hog-geometries', 'users-hog', 'upscale', 'parents']
  test('opencv-' + comparison, python,
    args: [files('opencv.py'), scan_program, comparison],
    env: backend_envs['cpu'],
    suite: ['engine', 'sweep'] + (comparison in ['packaged', 'users-cascades'] ? ['slow'] : []),
    timeout: 300)
endforeach

if get_option('fuzz')
  executable('fuzz-mask', 'fuzz-mask.c',
    dependencies: engine_dep, link_args: '-fsanitize=fuzzer')
endif
