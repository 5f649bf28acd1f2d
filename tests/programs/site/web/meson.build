if not (with_examples and with_web)
  test('site-web', skip, args: 'built without the examples, libsoup or SQLite', suite: 'programs')
  subdir_done()
endif

web_host = executable('host', 'host.c',
  dependencies: web_dep, include_directories: project_includes)
web_env = test_env + {'WEB_HOST': web_host.full_path(), 'SITE_PROGRAM': site.full_path()}

foreach name, suite : {'access': [], 'answers': [], 'zone_files': [], 'metrics': ['slow'],
    'page': ['slow'], 'walk_through': ['slow']}
  test('site-web-' + name.replace('_', '-'), python, args: ['-B', files(name + '.py')],
    env: web_env, depends: [plugin, site, web_host], suite: ['programs'] + suite, timeout: 600)
endforeach
