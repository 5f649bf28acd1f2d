if not with_hessian
  subdir_done()
endif

# The detector is all in dlib's headers, so nothing of it is linked.
dlib_oracle = []
if (not meson.is_cross_build()
    and add_languages('cpp', required: false, native: false)
    and meson.get_compiler('cpp').has_header('dlib/image_keypoint.h'))
  config.set('HAVE_DLIB', true)
  dlib_oracle = static_library('dlib-keypoints', 'dlib-keypoints.cpp',
    cpp_args: ['-g0', '-DNDEBUG'],
    override_options: ['optimization=3', 'b_sanitize=none'],
    include_directories: project_includes,
    dependencies: glib_dep)
endif

test('keypoints-dlib',
  executable('keypoints-dlib', 'keypoints-dlib.c',
    link_with: dlib_oracle, dependencies: pictures_dep),
  env: backend_envs['cpu'], suite: 'engine', timeout: 300)
test('tamper',
  executable('tamper', 'tamper.c', dependencies: pictures_dep),
  env: backend_envs['cpu'], suite: ['engine', 'slow'], timeout: 300)

program = executable('keypoints', 'keypoints.c', dependencies: pictures_dep)
foreach backend, env : backend_envs
  test('keypoints-' + backend, program,
    args: ['-s', '/keypoints/street-clip'],
    env: env, suite: ['engine', backend], timeout: 300)
  test('keypoints-street-' + backend, with_gpu_data,
    args: [program, '-p', '/keypoints/street-clip'],
    env: env, suite: ['engine', backend], timeout: 300)
endforeach
