if 'detectmqttsink' not in elements
  test('publish', skip, args: 'built without libmosquitto', suite: 'elements')
  subdir_done()
endif

on_any_backend += {'publish-outbox':
  executable('outbox', 'outbox.c', outbox_sources, dependencies: harness_dep)}

sink = static_library('sink', 'sink.c', dependencies: harness_dep)
foreach name : ['delivery', 'security']
  on_any_backend += {'publish-' + name: executable(name, name + '.c',
    link_with: sink, dependencies: [harness_dep, broker_dep], export_dynamic: true)}
endforeach
