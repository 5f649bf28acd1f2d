engine_sources += files('storage.c', 'storage-list.c', 'storage-xml.c', 'storage-yaml.c')
