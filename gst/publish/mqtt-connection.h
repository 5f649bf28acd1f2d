/* One connection to a broker, used by one thread. It is never resumed, so
 * libmosquitto repeats nothing behind the outbox's back. */

#pragma once

#include "gst/publish/mqtt-settings.h"

typedef struct GstDetectMqttConnection GstDetectMqttConnection;

typedef void (*GstDetectMqttConfirm) (gpointer data, gint id);

/* Blocks for as long as name lookup and TCP take.
 * Errors, here and below, are DET_ERROR_REFUSED if credentials or a
 * certificate were refused, and otherwise DET_ERROR_WRITE. */
GstDetectMqttConnection *gst_detect_mqtt_connection_open (
    const GstDetectMqttSettings *settings, GstDetectMqttConfirm confirm,
    gpointer data, GError **error);

/* Takes its leave of the broker, and waits for it a second at most. */
void gst_detect_mqtt_connection_close (GstDetectMqttConnection *self);

/* Whether the broker has accepted us. */
gboolean gst_detect_mqtt_connection_is_up (const GstDetectMqttConnection *self);

/* Sets @id before it can be confirmed, which may be during the call. */
gboolean gst_detect_mqtt_connection_publish (GstDetectMqttConnection *self,
    const gchar *text, gsize size, gint *id, GError **error);

/* The same for a message that the broker retains under @topic. */
gboolean gst_detect_mqtt_connection_retain (GstDetectMqttConnection *self,
    const gchar *topic, const gchar *text, gint *id, GError **error);

/* Waits for the broker or for @wake_fd, and then reads and writes. */
gboolean gst_detect_mqtt_connection_serve (
    GstDetectMqttConnection *self, gint wake_fd, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (
    GstDetectMqttConnection, gst_detect_mqtt_connection_close)
