/* A thread that empties an outbox into a broker, and reconnects. No call waits
 * for the network, except the drain and, briefly, the stop. */

#pragma once

#include <gst/gst.h>

#include "gst/publish/mqtt-settings.h"
#include "gst/publish/outbox.h"

typedef struct GstDetectMqttPublisher GstDetectMqttPublisher;

typedef struct {
  GstDetectOutboxCounts counts;
  gboolean connected;
} GstDetectMqttStatus;

/* Posts what becomes of the connection on @element's bus, until stopped. */
GstDetectMqttPublisher *gst_detect_mqtt_publisher_start (
    GstElement *element, const GstDetectMqttSettings *settings, GError **error);

/* Drops what is still queued. The status stays readable. */
void gst_detect_mqtt_publisher_stop (GstDetectMqttPublisher *self);
void gst_detect_mqtt_publisher_unref (GstDetectMqttPublisher *self);

/* FALSE once the publisher has given up and posted an error. */
gboolean gst_detect_mqtt_publisher_add (GstDetectMqttPublisher *self,
    const gchar *text, gsize size, gboolean has_events);

void gst_detect_mqtt_publisher_retain (
    GstDetectMqttPublisher *self, const gchar *topic, const gchar *text);

/* Waits until all is sent, or until the monotonic time @deadline. Returns
 * GST_FLOW_FLUSHING while interrupted, and GST_FLOW_ERROR after an error. */
GstFlowReturn gst_detect_mqtt_publisher_drain (
    GstDetectMqttPublisher *self, gint64 deadline);
void gst_detect_mqtt_publisher_interrupt (
    GstDetectMqttPublisher *self, gboolean interrupted);

GstDetectMqttStatus gst_detect_mqtt_publisher_status (
    GstDetectMqttPublisher *self);
