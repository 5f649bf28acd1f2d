plugin_sources += files('gstdetectcalendar.c', 'gstdetectjsonsample.c')
plugin_sources += files('gstdetectjson.c', 'gstdetectjsonline.c',
  'gstdetectoverlay.c')
plugin_sources += files('gstdetectdelay.c', 'gstdetectphotographs.c')
elements += ['detectjson', 'detectoverlay', 'overlay']
