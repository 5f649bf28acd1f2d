plugin_sources += files('gstdetectcalendar.c', 'gstdetectjsonsample.c')
plugin_sources += files('gstdetectjson.c', 'gstdetectjsonline.c',
  'gstdetectoverlay.c')
elements += ['detectjson', 'detectoverlay', 'overlay']
