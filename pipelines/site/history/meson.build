sqlite_dep = dependency('sqlite3', version: '>= 3.25', required: get_option('sqlite'))

history_sources = files('history-absent.c')
if sqlite_dep.found()
  history_sources = files('history.c', 'history-file.c', 'history-periods.c',
    'history-query.c', 'history-sql.c')
endif
history_dep = declare_dependency(
  link_with: static_library('site-history', history_sources,
    dependencies: [glib_dep, sqlite_dep]),
  include_directories: '.',
  dependencies: [glib_dep, sqlite_dep])
