plugin_sources += files('gstdetectcalendar.c', 'gstdetectjsonsample.c')
plugin_sources += files('gstdetectjson.c', 'gstdetectjsonline.c',
  'gstdetectoverlay.c')
plugin_sources += files('gstdetectconsumers.c', 'gstdetectdelay.c', 'gstdetecthider.c',
  'gstdetectphotographs.c', 'gstdetectroute.c', 'gstdetectunscanned.c')
elements += ['detectjson', 'detectoverlay', 'overlay']
