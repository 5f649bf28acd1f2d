color_frames = executable('color-frames', 'color-frames.c', dependencies: pictures_dep)
foreach backend, env : backend_envs
  test('color-frames-' + backend, color_frames,
    args: fixed_seed, env: env, suite: ['engine', backend], timeout: 300)
endforeach
