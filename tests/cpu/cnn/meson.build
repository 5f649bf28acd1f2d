# Run by hand, they take a new seed each time.
foreach name : ['input', 'order', 'steps']
  test('cpu-cnn-' + name,
    executable('cpu-cnn-' + name, name + '.c', dependencies: made_up_network_dep),
    args: '--seed=R02S0123456789abcdef0123456789abcdef',
    env: test_env, protocol: 'tap', timeout: 300,
    suite: ['cpu-routines'] + (name == 'steps' ? ['sweep'] : []))
endforeach
