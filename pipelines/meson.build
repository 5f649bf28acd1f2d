with_examples = get_option('examples').disable_auto_if(meson.is_subproject()).allowed()
soup_dep = dependency('libsoup-3.0', required: get_option('soup'))

# FFmpeg 5.1 and later.
ffmpeg_deps = []
with_redact = true
foreach name, version : {'avformat': '59.27', 'avcodec': '59.37', 'avutil': '57.28',
    'swscale': '6.7', 'swresample': '4.7'}
  ffmpeg_deps += dependency('lib' + name, version: '>= ' + version, required: get_option('ffmpeg'))
  with_redact = with_redact and ffmpeg_deps[-1].found()
endforeach

if with_examples
  subdir('site')
endif
if soup_dep.found()
  subdir('models')
endif
if with_redact
  subdir('redact')
endif
