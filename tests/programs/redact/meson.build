foreach name : ['videos', 'photos', 'safety']
  if with_redact and with_cnn and get_option('yunet')
    test('redact-' + name, python, args: ['-B', files(name + '.py')],
      env: test_env + {'REDACT': redact_program.full_path()},
      depends: [plugin, redact_program], suite: ['programs', 'slow'], timeout: 600)
  else
    test('redact-' + name, skip, args: 'built without FFmpeg or YuNet', suite: 'programs')
  endif
endforeach
