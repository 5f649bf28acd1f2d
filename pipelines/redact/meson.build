redact_program = executable('cudadetect-redact',
  'audio-recoder.c', 'cudadetect-redact.c', 'doubts.c', 'failure.c', 'file-types.c',
  'findings.c', 'frame-bridge.c', 'frames.c', 'hider.c', 'hiding-chain.c', 'job-list.c',
  'output-file.c', 'photo-file.c', 'progress-bar.c', 'redact-photo.c', 'redact-video.c',
  'review-page.c', 'video-encoder.c', 'video-reader.c', 'video-writer.c',
  c_args: '-DVERSION="@0@"'.format(meson.project_version()),
  dependencies: [cudadetect_dep, ffmpeg_deps, math_dep,
    dependency('gstreamer-app-1.0'), dependency('gstreamer-tag-1.0')],
  install: true)
install_man('cudadetect-redact.1')
