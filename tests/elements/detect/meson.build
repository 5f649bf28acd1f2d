foreach name : ['bad-settings', 'scan-settings', 'live-changes', 'parents', 'bus-messages',
    'cudapyramid', 'sharing']
  on_each_backend += {'detect-' + name: executable(name, name + '.c', dependencies: harness_dep)}
endforeach
