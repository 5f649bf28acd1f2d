if with_examples and sqlite_dep.found()
  test('site-history',
    executable('history', 'history.c', dependencies: history_dep, include_directories: project_includes),
    protocol: 'tap', args: '--tap', env: {'G_TEST_SRCDIR': meson.current_source_dir()},
    suite: 'programs', timeout: 300)
else
  test('site-history', skip, args: 'built without the examples or SQLite', suite: 'programs')
endif
