# A library, so that tests can call it too.
base_dep = declare_dependency(
  link_with: static_library('base',
    'gstdetectallocator.c',
    'gstdetectbackend.c',
    'gstdetectcaps.c',
    'gstdetectclock.c',
    'gstdetectcudamemory.c',
    'gstdetectdrawing.c',
    'gstdetectelement.c',
    'gstdetectfilter.c',
    'gstdetectorientation.c',
    'gstdetectproperties.c',
    'gstdetectpyramidmeta.c',
    'gstdetectqueue.c',
    'gstdetectstats.c',
    'gstdetecttimeline.c',
    'gstdetectupload.c',
    'gstdetectupstream.c',
    'gstdetectworker.c',
    dependencies: results_dep,
    pic: true),
  dependencies: [results_dep, cc.find_library('dl', required: false)])
plugin_deps += base_dep
