test('properties', executable('properties', 'properties.c', dependencies: gst_deps),
  env: test_env, depends: plugin, suite: 'project', timeout: 300)

test('layout', python, args: files('layout.py'), suite: 'project')

parse_line = executable('parse-line', 'parse-line.c', dependencies: gst_deps)

# These load the plugin into programs that no sanitizer has instrumented.
foreach name : ['launch-lines', 'whole-chain']
  test(name, python, args: files(name + '.py'),
    env: test_env + {'PARSE_LINE': parse_line.full_path()},
    depends: [plugin, parse_line], suite: ['project', 'slow'], timeout: 600)
endforeach

# The last two build the last commit afresh, so they start early.
foreach way : ['meson_install', 'subproject_from_git', 'debian_packages']
  test(way.replace('_', '-'), python, args: [files('installed.py'), 'Installed.test_' + way],
    env: test_env, depends: plugin, suite: ['project', 'slow'], timeout: 900, priority: 10)
endforeach

# The installed header compiles alone.
static_library('header', 'header.c',
  add_languages('cpp', required: false, native: false) ? ['header.cpp'] : [],
  dependencies: cudadetect_dep)

subdir('release')
