visit = static_library('visit', 'visit.c', dependencies: harness_dep)

foreach name : ['tracking', 'networks', 'config-and-state', 'clock']
  on_any_backend += {'track-' + name: executable(name, name + '.c',
    link_with: visit, dependencies: [harness_dep, base_dep])}
endforeach
