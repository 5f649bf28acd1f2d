plugin_sources += files(
  'gstdetectchanges.c',
  'gstdetectdetector.c',
  'gstdetecthaar.c',
  'gstdetecthog.c',
  'gstdetectmessages.c',
  'gstdetectoptions.c',
  'gstdetectparents.c',
  'gstdetectpyramid.c',
  'gstdetectwindows.c',
)
elements += ['cudahaar', 'cudahog', 'cudapyramid']
