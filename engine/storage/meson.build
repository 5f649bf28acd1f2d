engine_sources += files('gzip.c', 'packed.c', 'storage.c', 'storage-list.c', 'storage-xml.c',
  'storage-yaml.c')
engine_deps += dependency('gio-2.0')
