/* Where and how to publish. */

#pragma once

#include <glib.h>

typedef enum {
  GST_DETECT_MQTT_HOST,
  GST_DETECT_MQTT_TOPIC,
  GST_DETECT_MQTT_STATUS_TOPIC,
  GST_DETECT_MQTT_CLIENT_ID,
  GST_DETECT_MQTT_USERNAME,
  GST_DETECT_MQTT_PASSWORD,
  GST_DETECT_MQTT_PASSWORD_FILE,
  GST_DETECT_MQTT_CA_FILE,
  GST_DETECT_MQTT_CERT_FILE,
  GST_DETECT_MQTT_KEY_FILE,
  GST_DETECT_MQTT_N_TEXTS
} GstDetectMqttText;

typedef struct {
  gchar *texts[GST_DETECT_MQTT_N_TEXTS]; /* NULL where unset */
  guint port, qos, keep_alive, max_queued;
  gboolean tls;
  guint64 random_id; /* the element's own, for an unset client id */
} GstDetectMqttSettings;

void gst_detect_mqtt_settings_copy (
    const GstDetectMqttSettings *self, GstDetectMqttSettings *copy);
void gst_detect_mqtt_settings_clear (GstDetectMqttSettings *self);

/* Checks what the user set, reads the password file and fills in what is
 * automatic. */
gboolean gst_detect_mqtt_settings_complete (
    GstDetectMqttSettings *self, GError **error);

gboolean gst_detect_mqtt_is_topic (const gchar *topic);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (
    GstDetectMqttSettings, gst_detect_mqtt_settings_clear)
