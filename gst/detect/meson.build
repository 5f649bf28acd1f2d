plugin_sources += files(
  'gstdetectchanges.c',
  'gstdetectdetector.c',
  'gstdetecthaar.c',
  'gstdetecthog.c',
  'gstdetectmessages.c',
  'gstdetectoptions.c',
  'gstdetectparents.c',
  'gstdetectpyramid.c',
  'gstdetectviews.c',
  'gstdetectwindows.c',
)
elements += ['cudahaar', 'cudahog', 'cudapyramid']
if with_cnn
  plugin_sources += files('gstdetectcnn.c')
  elements += 'cudacnn'
endif
