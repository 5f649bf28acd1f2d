test('properties', executable('properties', 'properties.c', dependencies: gst_deps),
  env: test_env, depends: plugin, suite: 'project', timeout: 300)

test('layout', python, args: files('layout.py'), suite: 'project')
test('links', python, args: files('links.py'), suite: 'project')

parse_line = executable('parse-line', 'parse-line.c', dependencies: gst_deps)

# These load the plugin into programs that no sanitizer has instrumented.
test('launch-lines', python, args: files('launch-lines.py'),
  env: test_env + {'PARSE_LINE': parse_line.full_path()},
  depends: [plugin, parse_line, with_redact ? redact_program : []],
  suite: ['project', 'slow'], timeout: 600)

test('camera-lines', python, args: files('camera-lines.py'),
  env: test_env, depends: plugin, suite: ['project', 'slow'], timeout: 600)

crop_frames = executable('crop-frames', meson.project_source_root() / 'pipelines/crop-frames.c',
  dependencies: cudadetect_dep)
test('embedding', python, args: files('embedding.py'),
  env: test_env + {'CROP_FRAMES': crop_frames.full_path()},
  depends: [plugin, crop_frames], suite: ['project', 'slow'], timeout: 300)

foreach name : ['decimal_commas_change_nothing', 'full_disk_is_reported_and_spoils_no_counts',
    'python_example_reads_results']
  test(name.replace('_', '-'), python, args: [files('whole-chain.py'), 'WholeChain.test_' + name],
    env: test_env, depends: plugin, suite: ['project', 'slow'], timeout: 300)
endforeach

# The packaging tests build the last commit afresh.
foreach way, suite : {'meson_install': 'project', 'subproject_from_git': 'packaging',
    'debian_packages': 'packaging'}
  test(way.replace('_', '-'), python, args: [files('installed.py'), 'Installed.test_' + way],
    env: test_env, depends: plugin, suite: [suite, 'slow'], timeout: 900)
endforeach

# The installed header compiles alone.
static_library('header', 'header.c',
  add_languages('cpp', required: false, native: false) ? ['header.cpp'] : [],
  dependencies: cudadetect_dep)

subdir('release')
