#include "announcer.h"

#include "config.h"

#define ID_LENGTH 16

struct Announcer {
  const CameraEntry *entry;
  GstElement *publisher;
  const gchar *discovery; /* Home Assistant's prefix, or NULL */
  gchar *id, *camera_status, *publisher_status;
  GstStructure *counts; /* as announced */
};

static const gchar *const count_keys[] = { "in", "out", "occupancy" };

static void
retain (Announcer *self, const gchar *topic, const gchar *text)
{
  gboolean taken;

  g_signal_emit_by_name (self->publisher, "retain", topic, text, &taken);
}

/* Appends "@key":"@text" and a comma. */
static void
append_text (GString *json, const gchar *key, const gchar *text)
{
  g_string_append_printf (json, "\"%s\":\"", key);
  for (const guchar *c = (const guchar *) text; *c; c++) {
    if (*c < ' ' || *c == '"' || *c == '\\')
      g_string_append_printf (json, "\\u%04x", *c);
    else
      g_string_append_c (json, (gchar) *c);
  }
  g_string_append (json, "\",");
}

/* Ends an object or an array in place of its last comma. */
static void
close_with (GString *json, const gchar *end)
{
  g_string_append (g_string_truncate (json, json->len - 1), end);
}

/* Home Assistant's ids take few characters, and names take any. */
static gchar *
make_id (const gchar *name)
{
  gchar *id = g_compute_checksum_for_string (G_CHECKSUM_SHA256, name, -1);

  id[ID_LENGTH] = '\0';
  return id;
}

static void
append_availability (GString *json, const gchar *topic)
{
  if (!topic || !*topic)
    return;
  g_string_append_c (json, '{');
  append_text (json, "topic", topic);
  close_with (json, "},");
}

/* @json has the entity's own fields, or is NULL to delete it. */
static void
publish_entity (
    Announcer *self, const gchar *component, const gchar *object, GString *json)
{
  g_autofree gchar *topic = g_strdup_printf (
      "%s/%s/%s/%s/config", self->discovery, component, self->id, object);
  g_autofree gchar *unique = g_strconcat (self->id, "_", object, NULL);

  if (json) {
    append_text (json, "unique_id", unique);
    g_string_append (json, "\"device\":{");
    append_text (json, "identifiers", self->id);
    append_text (json, "name", self->entry->name);
    append_text (json, "model", "cudadetect-site");
    append_text (json, "sw_version", VERSION);
    close_with (json, "}}");
  }
  retain (self, topic, json ? json->str : "");
}

static void
describe_camera (Announcer *self)
{
  g_autoptr (GString) json = g_string_new ("{");

  append_text (json, "name", "Video");
  append_text (json, "device_class", "connectivity");
  append_text (json, "state_topic", self->camera_status);
  append_text (json, "payload_on", "online");
  append_text (json, "payload_off", "offline");
  if (self->publisher_status && *self->publisher_status)
    append_text (json, "availability_topic", self->publisher_status);
  publish_entity (self, "binary_sensor", "video", json);
}

static GString *
describe_count (
    Announcer *self, const gchar *name, const gchar *key, const gchar *topic)
{
  GString *json = g_string_new ("{");
  g_autofree gchar *title = g_strconcat (name, " ", key, NULL);
  g_autofree gchar *template = g_strdup_printf ("{{ value_json['%s'] }}", key);

  append_text (json, "name", title);
  append_text (json, "state_topic", topic);
  append_text (json, "value_template", template);
  append_text (json, "state_class",
      g_str_equal (key, "occupancy") ? "measurement" : "total_increasing");
  append_text (json, "availability_mode", "all");
  g_string_append (json, "\"availability\":[");
  append_availability (json, self->publisher_status);
  append_availability (json, self->camera_status);
  close_with (json, "],");
  return json;
}

static gchar *
format_count (const GstStructure *count)
{
  GString *json = g_string_new (NULL);
  guint64 in = 0, out = 0;
  guint occupancy;

  gst_structure_get_uint64 (count, "in", &in);
  gst_structure_get_uint64 (count, "out", &out);
  g_string_printf (json,
      "{\"in\":%" G_GUINT64_FORMAT ",\"out\":%" G_GUINT64_FORMAT, in, out);
  if (gst_structure_get_uint (count, "occupancy", &occupancy))
    g_string_append_printf (json, ",\"occupancy\":%u", occupancy);
  return g_string_free (g_string_append_c (json, '}'), FALSE);
}

static gboolean
has_count (const GstStructure *count, const gchar *key)
{
  return count && gst_structure_has_field (count, key);
}

static const GstStructure *
find_count (const GstStructure *counts, const gchar *name)
{
  return has_count (counts, name)
      ? gst_value_get_structure (gst_structure_get_value (counts, name))
      : NULL;
}

/* Either of @before and @now may be NULL. */
static void
announce_count (Announcer *self, const gchar *name, const GstStructure *before,
    const GstStructure *now)
{
  if (before && now && gst_structure_is_equal (before, now))
    return;

  g_autofree gchar *level = g_uri_escape_string (name, " ", TRUE);
  g_autofree gchar *suffix = g_strconcat ("/counts/", level, NULL);
  g_autofree gchar *topic = entry_make_topic (self->entry, suffix);
  g_autofree gchar *text = now ? format_count (now) : NULL;
  g_autofree gchar *id = make_id (name);

  retain (self, topic, text);
  for (guint i = 0; self->discovery && i < G_N_ELEMENTS (count_keys); i++) {
    const gchar *key = count_keys[i];

    if (has_count (before, key) == has_count (now, key))
      continue;

    g_autofree gchar *object = g_strconcat (id, "_", key, NULL);
    g_autoptr (GString) json =
        has_count (now, key) ? describe_count (self, name, key, topic) : NULL;
    publish_entity (self, "sensor", object, json);
  }
}

void
announcer_set_counts (Announcer *self, const GstStructure *counts)
{
  if (!self)
    return;

  g_autoptr (GstStructure) before = self->counts;
  self->counts = counts ? gst_structure_copy (counts) : NULL;
  for (gint i = 0; before && i < gst_structure_n_fields (before); i++) {
    const gchar *name = gst_structure_nth_field_name (before, i);

    if (!has_count (counts, name))
      announce_count (self, name, find_count (before, name), NULL);
  }
  for (gint i = 0; counts && i < gst_structure_n_fields (counts); i++) {
    const gchar *name = gst_structure_nth_field_name (counts, i);

    announce_count (
        self, name, find_count (before, name), find_count (counts, name));
  }
}

void
announcer_set_online (Announcer *self, gboolean online)
{
  if (self)
    retain (self, self->camera_status, online ? "online" : "offline");
}

void
announcer_withdraw (Announcer *self)
{
  announcer_set_counts (self, NULL);
  if (self && self->discovery)
    publish_entity (self, "binary_sensor", "video", NULL);
}

Announcer *
announcer_new (const CameraEntry *entry, GstElement *publisher)
{
  if (!publisher || !entry->announces)
    return NULL;

  Announcer *self = g_new0 (Announcer, 1);
  g_autofree gchar *topic = entry_make_topic (entry, "");
  g_autofree gchar *id = make_id (topic);

  self->entry = entry;
  self->publisher = publisher;
  self->discovery = entry_get (entry, "discovery-prefix", NULL);
  self->id = g_strconcat ("cudadetect_", id, NULL);
  self->camera_status = entry_make_topic (entry, ANNOUNCER_STATUS_SUFFIX);
  g_object_get (publisher, "status-topic", &self->publisher_status, NULL);
  announcer_set_online (self, FALSE);
  if (self->discovery)
    describe_camera (self);
  return self;
}

void
announcer_free (Announcer *self)
{
  gst_clear_structure (&self->counts);
  g_free (self->id);
  g_free (self->camera_status);
  g_free (self->publisher_status);
  g_free (self);
}
