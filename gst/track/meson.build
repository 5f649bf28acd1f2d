plugin_sources += files('gstdetecttrack.c', 'gstdetectzones.c')
elements += ['detecttrack', 'detectzones']
