plugin_sources += files('gstdetectcalendar.c')
plugin_sources += files('gstdetectjson.c', 'gstdetectjsonline.c',
  'gstdetectoverlay.c')
elements += ['detectjson', 'detectoverlay', 'overlay']
