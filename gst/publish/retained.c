#include "gst/publish/retained.h"

void
gst_detect_retained_init (GstDetectRetained *self)
{
  *self = (GstDetectRetained){
    .texts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .due = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
}

static void
land (GstDetectRetained *self)
{
  g_clear_pointer (&self->topic, g_free);
  g_clear_pointer (&self->text, g_free);
}

void
gst_detect_retained_clear (GstDetectRetained *self)
{
  land (self);
  g_hash_table_unref (self->texts);
  g_hash_table_unref (self->due);
}

void
gst_detect_retained_set (
    GstDetectRetained *self, const gchar *topic, const gchar *text)
{
  if (g_strcmp0 (g_hash_table_lookup (self->texts, topic), text) == 0)
    return;
  g_hash_table_insert (self->texts, g_strdup (topic), g_strdup (text));
  g_hash_table_add (self->due, g_strdup (topic));
}

gboolean
gst_detect_retained_take (GstDetectRetained *self)
{
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, self->due);
  if (self->topic ||
      !g_hash_table_iter_next (&iter, (gpointer *) &self->topic, NULL))
    return FALSE;
  g_hash_table_iter_steal (&iter);
  self->text = g_strdup (g_hash_table_lookup (self->texts, self->topic));
  return TRUE;
}

void
gst_detect_retained_confirm (GstDetectRetained *self, gint id)
{
  if (!self->topic || id != self->id)
    return;
  /* An empty text has deleted the topic, and need not be sent again. */
  if (!*self->text && !g_hash_table_contains (self->due, self->topic))
    g_hash_table_remove (self->texts, self->topic);
  land (self);
}

void
gst_detect_retained_recall (GstDetectRetained *self)
{
  GHashTableIter iter;
  gpointer topic;

  land (self);
  g_hash_table_iter_init (&iter, self->texts);
  while (g_hash_table_iter_next (&iter, &topic, NULL))
    g_hash_table_add (self->due, g_strdup (topic));
}

gboolean
gst_detect_retained_is_sent (const GstDetectRetained *self)
{
  return !self->topic && g_hash_table_size (self->due) == 0;
}
