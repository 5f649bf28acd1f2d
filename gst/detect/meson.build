plugin_sources += files(
  'gstdetectdetector.c',
  'gstdetecthaar.c',
  'gstdetecthog.c',
  'gstdetectmessages.c',
  'gstdetectoptions.c',
  'gstdetectpyramid.c',
  'gstdetectsetup.c',
)
elements += ['cudahaar', 'cudahog', 'cudapyramid']
