#include "gst/publish/mqtt-publisher.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "engine/base/error.h"
#include "engine/base/lock.h"
#include "gst/base/gstdetectelement.h"
#include "gst/publish/mqtt-connection.h"
#include "gst/publish/retained.h"

#define GST_CAT_DEFAULT gst_detect_category_of (self->element)

#define FIRST_RETRY (100 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_RETRY (5 * G_TIME_SPAN_SECOND)
#define STOP_PATIENCE (100 * G_TIME_SPAN_MILLISECOND)
/* libmosquitto's first use of TLS can fail when threads race for it. */
#define REFUSALS_TO_GIVE_UP 2

struct GstDetectMqttPublisher {
  GstElement *element;
  GstDetectMqttSettings settings;
  GThread *thread;
  gint wake_fd;

  GMutex lock;
  GCond changed;
  GstDetectOutbox outbox;
  GstDetectRetained retained;
  gboolean dialing, connected, was_lost, stopping, failed, interrupted;

  /* The thread's own. */
  gboolean ever_connected;
  guint warned; /* a bit for each error code of this outage */
  guint refusals;
};

static void
set_flag (GstDetectMqttPublisher *self, gboolean *flag, gboolean value)
{
  DET_HOLD (&self->lock);

  *flag = value;
  g_cond_broadcast (&self->changed);
}

static gboolean
get_flag (GstDetectMqttPublisher *self, const gboolean *flag)
{
  DET_HOLD (&self->lock);

  return *flag;
}

static void
confirm (gpointer data, gint id)
{
  GstDetectMqttPublisher *self = data;
  DET_HOLD (&self->lock);

  gst_detect_outbox_confirm (&self->outbox, id);
  gst_detect_retained_confirm (&self->retained, id);
  g_cond_broadcast (&self->changed);
}

static GstDetectLine *
take_line (GstDetectMqttPublisher *self)
{
  DET_HOLD (&self->lock);

  return self->stopping ? NULL : gst_detect_outbox_take (&self->outbox);
}

static gboolean
send_lines (GstDetectMqttPublisher *self, GstDetectMqttConnection *connection,
    GError **error)
{
  GstDetectLine *line;

  while ((line = take_line (self))) {
    if (!gst_detect_mqtt_connection_publish (
            connection, line->text, line->size, &line->id, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
take_retained (GstDetectMqttPublisher *self)
{
  DET_HOLD (&self->lock);

  return gst_detect_retained_take (&self->retained);
}

static gboolean
send_retained (GstDetectMqttPublisher *self,
    GstDetectMqttConnection *connection, GError **error)
{
  GstDetectRetained *retained = &self->retained;

  while (take_retained (self)) {
    if (!gst_detect_mqtt_connection_retain (
            connection, retained->topic, retained->text, &retained->id, error))
      return FALSE;
  }
  return TRUE;
}

static void
note_connected (GstDetectMqttPublisher *self)
{
  GST_INFO_OBJECT (self->element, "connected");
  if (self->warned)
    GST_ELEMENT_INFO (self->element, RESOURCE, OPEN_WRITE,
        ("Connected to the MQTT broker at %s.",
            self->settings.texts[GST_DETECT_MQTT_HOST]),
        (NULL));
  self->warned = 0;
  self->ever_connected = TRUE;
  set_flag (self, &self->connected, TRUE);
}

/* Returns when the connection fails or the publisher stops. */
static void
use_connection (GstDetectMqttPublisher *self,
    GstDetectMqttConnection *connection, GError **error)
{
  eventfd_t wakes;

  while (!get_flag (self, &self->stopping)) {
    if (gst_detect_mqtt_connection_is_up (connection)) {
      if (!self->connected)
        note_connected (self);
      if (!send_lines (self, connection, error) ||
          !send_retained (self, connection, error))
        return;
    }
    if (!gst_detect_mqtt_connection_serve (connection, self->wake_fd, error))
      return;
    eventfd_read (self->wake_fd, &wakes);
  }
}

/* Settings that have never worked are an error. Anything else may pass, and
 * is worth one warning for each outage. */
static void
report_failure (GstDetectMqttPublisher *self, const GError *error)
{
  GST_INFO_OBJECT (self->element, "%s", error->message);

  if (error->code == DET_ERROR_REFUSED && !self->ever_connected) {
    if (++self->refusals == REFUSALS_TO_GIVE_UP) {
      GST_ELEMENT_ERROR (self->element, RESOURCE, NOT_AUTHORIZED,
          ("%s", error->message), (NULL));
      set_flag (self, &self->failed, TRUE);
    }
  } else if (!(self->warned & (1u << error->code))) {
    self->warned |= 1u << error->code;
    GST_ELEMENT_WARNING (self->element, RESOURCE, OPEN_WRITE,
        ("%s", error->message), ("Queueing lines, and trying again."));
  }
}

/* Returns whether the broker accepted us. */
static gboolean
connect_and_publish (GstDetectMqttPublisher *self)
{
  g_autoptr (GError) error = NULL;
  GstDetectMqttConnection *connection =
      gst_detect_mqtt_connection_open (&self->settings, confirm, self, &error);

  set_flag (self, &self->dialing, FALSE);
  if (connection) {
    use_connection (self, connection, &error);
    gst_detect_mqtt_connection_close (connection);
  }

  g_mutex_lock (&self->lock);
  gboolean accepted = self->connected, stopping = self->stopping;
  self->connected = FALSE;
  self->was_lost = TRUE;
  gst_detect_outbox_recall (&self->outbox);
  gst_detect_retained_recall (&self->retained);
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);

  if (!stopping)
    report_failure (self, error);
  return accepted;
}

static gboolean
wait_to_dial (GstDetectMqttPublisher *self, GTimeSpan delay)
{
  DET_HOLD (&self->lock);
  gint64 end = g_get_monotonic_time () + delay;

  while (!self->stopping && !self->failed) {
    if (!g_cond_wait_until (&self->changed, &self->lock, end))
      break;
  }
  self->dialing = !self->stopping && !self->failed;
  return self->dialing;
}

static gpointer
run (gpointer data)
{
  GstDetectMqttPublisher *self = data;
  GTimeSpan delay = 0;
  sigset_t broken_pipe;

  sigemptyset (&broken_pipe);
  sigaddset (&broken_pipe, SIGPIPE);
  pthread_sigmask (SIG_BLOCK, &broken_pipe, NULL);

  /* The jitter keeps a site's cameras from all coming back at once. */
  while (wait_to_dial (self, delay * g_random_int_range (75, 101) / 100)) {
    gboolean accepted = connect_and_publish (self);
    delay = CLAMP (accepted ? 0 : 2 * delay, FIRST_RETRY, LONGEST_RETRY);
  }

  gst_detect_mqtt_publisher_unref (self);
  return NULL;
}

GstDetectMqttPublisher *
gst_detect_mqtt_publisher_start (
    GstElement *element, const GstDetectMqttSettings *settings, GError **error)
{
  gint wake_fd = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK);

  if (wake_fd < 0) {
    g_set_error (error, DET_ERROR, DET_ERROR_WRITE,
        "Cannot start publishing: %s.", g_strerror (errno));
    return NULL;
  }

  GstDetectMqttPublisher *self = g_atomic_rc_box_new0 (GstDetectMqttPublisher);
  self->element = element;
  self->wake_fd = wake_fd;
  self->outbox.capacity = settings->max_queued;
  gst_detect_mqtt_settings_copy (settings, &self->settings);
  gst_detect_retained_init (&self->retained);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  self->thread = g_thread_new ("mqtt", run, g_atomic_rc_box_acquire (self));
  return self;
}

void
gst_detect_mqtt_publisher_stop (GstDetectMqttPublisher *self)
{
  gint64 end = g_get_monotonic_time () + STOP_PATIENCE;

  set_flag (self, &self->stopping, TRUE);
  eventfd_write (self->wake_fd, 1);

  g_mutex_lock (&self->lock);
  while (self->dialing && g_cond_wait_until (&self->changed, &self->lock, end))
    continue;
  gboolean stuck = self->dialing;
  g_mutex_unlock (&self->lock);

  /* A name lookup cannot be cancelled. The thread is left to finish it, and
   * then ends without touching the element. */
  if (stuck)
    g_thread_unref (self->thread);
  else
    g_thread_join (self->thread);

  g_mutex_lock (&self->lock);
  gst_detect_outbox_drop_all (&self->outbox);
  g_mutex_unlock (&self->lock);
}

static void
clear (gpointer data)
{
  GstDetectMqttPublisher *self = data;

  gst_detect_mqtt_settings_clear (&self->settings);
  gst_detect_retained_clear (&self->retained);
  close (self->wake_fd);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
}

void
gst_detect_mqtt_publisher_unref (GstDetectMqttPublisher *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
gst_detect_mqtt_publisher_add (GstDetectMqttPublisher *self, const gchar *text,
    gsize size, gboolean has_events)
{
  DET_HOLD (&self->lock);

  gst_detect_outbox_add (&self->outbox, text, size, has_events);
  eventfd_write (self->wake_fd, 1);
  return !self->failed;
}

void
gst_detect_mqtt_publisher_retain (
    GstDetectMqttPublisher *self, const gchar *topic, const gchar *text)
{
  DET_HOLD (&self->lock);

  gst_detect_retained_set (&self->retained, topic, text);
  eventfd_write (self->wake_fd, 1);
}

/* A broker that is away is waited for only with lines. */
static gboolean
has_more_to_send (const GstDetectMqttPublisher *self)
{
  return self->outbox.counts.queued > 0 ||
      ((self->connected || !self->was_lost) &&
          !gst_detect_retained_is_sent (&self->retained));
}

GstFlowReturn
gst_detect_mqtt_publisher_drain (GstDetectMqttPublisher *self, gint64 deadline)
{
  DET_HOLD (&self->lock);

  while (has_more_to_send (self) && !self->failed) {
    if (self->interrupted)
      return GST_FLOW_FLUSHING;
    if (!g_cond_wait_until (&self->changed, &self->lock, deadline))
      break;
  }
  return self->failed ? GST_FLOW_ERROR : GST_FLOW_OK;
}

void
gst_detect_mqtt_publisher_interrupt (
    GstDetectMqttPublisher *self, gboolean interrupted)
{
  set_flag (self, &self->interrupted, interrupted);
}

GstDetectMqttStatus
gst_detect_mqtt_publisher_status (GstDetectMqttPublisher *self)
{
  DET_HOLD (&self->lock);

  return (GstDetectMqttStatus){ self->outbox.counts, self->connected };
}
