subdir('history')
subdir('web')

# All but main(), for the tests.
site_deps = [cudadetect_dep, engine_dep, history_dep, web_dep, dependency('gio-unix-2.0')]
site_dep = declare_dependency(
  link_with: static_library('site',
    'adapter.c', 'address.c', 'announcer.c', 'backlog.c', 'camera.c', 'camera-status.c',
    'chain.c', 'console.c', 'dashboard-host.c', 'feed.c', 'gpus.c', 'host-system.c', 'list.c',
    'list-check.c', 'printer.c', 'recorder.c', 'roles.c', 'roster.c', 'service.c',
    'site-options.c', 'snapshot.c', 'snapshot-folder.c', 'still.c',
    dependencies: site_deps),
  dependencies: site_deps)

site = executable('cudadetect-site', 'main.c', dependencies: site_dep, install: true)
install_man('cudadetect-site.1')
