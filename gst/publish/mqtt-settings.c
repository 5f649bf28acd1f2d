#include "gst/publish/mqtt-settings.h"

#include <errno.h>
#include <mosquitto.h>
#include <string.h>
#include <unistd.h>

#include "engine/base/text.h"

#define MAX_TEXT_BYTES 65535
#define PLAIN_PORT 1883
#define TLS_PORT 8883

#define TEXT(name) (self->texts[GST_DETECT_MQTT_##name])

void
gst_detect_mqtt_settings_copy (
    const GstDetectMqttSettings *self, GstDetectMqttSettings *copy)
{
  *copy = *self;
  for (guint i = 0; i < GST_DETECT_MQTT_N_TEXTS; i++)
    copy->texts[i] = g_strdup (self->texts[i]);
}

void
gst_detect_mqtt_settings_clear (GstDetectMqttSettings *self)
{
  for (guint i = 0; i < GST_DETECT_MQTT_N_TEXTS; i++)
    g_clear_pointer (&self->texts[i], g_free);
}

/* Never shows the value, which may hold a password or break a terminal. */
static gboolean
refuse (GError **error, const gchar *property, const gchar *fault)
{
  g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS, "The property '%s' %s.",
      property, fault);
  return FALSE;
}

static gboolean
check_text (const gchar *property, const gchar *text, GError **error)
{
  if (!text)
    return TRUE;
  if (strlen (text) > MAX_TEXT_BYTES)
    return refuse (error, property, "is longer than MQTT's 65535 bytes");
  if (!g_utf8_validate (text, -1, NULL))
    return refuse (error, property, "is not valid UTF-8");
  if (mosquitto_validate_utf8 (text, (int) strlen (text)) != MOSQ_ERR_SUCCESS)
    return refuse (
        error, property, "has a control character, which MQTT forbids");
  return TRUE;
}

static gboolean
check_topic (const gchar *property, const gchar *topic, GError **error)
{
  if (!topic)
    return TRUE;
  if (strpbrk (topic, "+#"))
    return refuse (error, property,
        "has a wildcard (+ or #), which only subscribers may use");
  if (g_str_has_prefix (topic, "$SYS"))
    return refuse (error, property, "is under $SYS, which is the broker's own");
  if (!check_text (property, topic, error))
    return FALSE;
  if (mosquitto_pub_topic_check (topic) != MOSQ_ERR_SUCCESS)
    return refuse (error, property, "has too many levels");
  return TRUE;
}

gboolean
gst_detect_mqtt_is_topic (const gchar *topic)
{
  return topic && *topic && check_topic ("topic", topic, NULL);
}

static gboolean
check_host (const gchar *host, GError **error)
{
  if (!host)
    return refuse (error, "host", "is empty");
  if (strpbrk (host, "/@ ") ||
      (strchr (host, ':') && !g_hostname_is_ip_address (host)))
    return refuse (error, "host",
        "takes only a name or an address: set 'port', 'tls' and 'username' "
        "for the rest");
  return check_text ("host", host, error);
}

static gboolean
check_file (const gchar *property, const gchar *path, GError **error)
{
  if (!path || access (path, R_OK) == 0)
    return TRUE;

  gint cause = errno;
  g_autofree gchar *name = g_filename_display_name (path);
  g_set_error (error, DET_ERROR,
      det_error_of_reading (g_file_error_from_errno (cause)),
      "Cannot read the %s '%s': %s.", property, name, g_strerror (cause));
  return FALSE;
}

static gboolean
complete_password (GstDetectMqttSettings *self, GError **error)
{
  if ((TEXT (PASSWORD) || TEXT (PASSWORD_FILE)) && !TEXT (USERNAME))
    return refuse (error, "username", "must be set with a password");
  if (TEXT (PASSWORD) && TEXT (PASSWORD_FILE))
    return refuse (error, "password", "cannot be set with 'password-file'");
  if (!TEXT (PASSWORD_FILE))
    return TRUE;

  gchar *text =
      det_text_read_file (TEXT (PASSWORD_FILE), MAX_TEXT_BYTES, error);
  if (!text)
    return FALSE;
  text[strcspn (text, "\n")] = '\0';
  TEXT (PASSWORD) = text;
  return *text ||
      refuse (error, "password-file", "names a file whose first line is empty");
}

static gboolean
complete_tls (GstDetectMqttSettings *self, GError **error)
{
  self->tls |= TEXT (CA_FILE) || TEXT (CERT_FILE);
  if (!self->port)
    self->port = self->tls ? TLS_PORT : PLAIN_PORT;

  if (!TEXT (CERT_FILE) != !TEXT (KEY_FILE))
    return refuse (error, "cert-file", "and 'key-file' must be set together");
  return check_file ("ca-file", TEXT (CA_FILE), error) &&
      check_file ("cert-file", TEXT (CERT_FILE), error) &&
      check_file ("key-file", TEXT (KEY_FILE), error);
}

gboolean
gst_detect_mqtt_settings_complete (GstDetectMqttSettings *self, GError **error)
{
  for (guint i = 0; i < GST_DETECT_MQTT_N_TEXTS; i++) {
    if (self->texts[i] && !*self->texts[i])
      g_clear_pointer (&self->texts[i], g_free);
  }

  /* One id for all connections makes the broker end the old one at once, so
   * that its last will cannot follow the new one's "online". */
  if (!TEXT (CLIENT_ID))
    TEXT (CLIENT_ID) =
        g_strdup_printf ("detect%016" G_GINT64_MODIFIER "x", self->random_id);

  if (!TEXT (TOPIC))
    return refuse (error, "topic", "is empty");
  return check_host (TEXT (HOST), error) &&
      check_topic ("topic", TEXT (TOPIC), error) &&
      check_topic ("status-topic", TEXT (STATUS_TOPIC), error) &&
      check_text ("client-id", TEXT (CLIENT_ID), error) &&
      check_text ("username", TEXT (USERNAME), error) &&
      complete_password (self, error) && complete_tls (self, error);
}
