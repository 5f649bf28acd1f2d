mosquitto_dep = dependency('libmosquitto', version: '>= 2.0',
  required: get_option('mqtt'))

if mosquitto_dep.found() and cc.check_header('mosquitto.h',
    dependencies: mosquitto_dep, required: get_option('mqtt'))
  outbox_sources = files('outbox.c')
  plugin_sources += outbox_sources + files('gstdetectmqttsink.c',
    'mqtt-connection.c', 'mqtt-publisher.c', 'mqtt-settings.c', 'retained.c')
  plugin_deps += mosquitto_dep
  elements += 'detectmqttsink'
endif
