walk = static_library('walk', 'walk.c', dependencies: harness_dep)

foreach name : ['cudaheatmap', 'heat-drawing'] + (with_hessian ? ['cudahessian'] : [])
  on_each_backend += {'scene-' + name:
    executable(name, name + '.c', link_with: walk, dependencies: [harness_dep, pictures_dep])}
endforeach

if with_cuda
  on_stand_in += {'scene-faults': executable('scene-faults', 'scene-faults.c',
    link_with: walk, dependencies: [harness_dep, stand_in_dep])}
endif
