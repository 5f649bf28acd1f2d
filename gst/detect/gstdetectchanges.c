#include "gst/detect/gstdetectchanges.h"

#include "gst/base/gstdetectproperties.h"

typedef struct {
  GParamSpec *pspec;
  GValue value;
  GThread *author;
} Change;

void
gst_detect_changes_add (GQueue *changes, GParamSpec *pspec, const GValue *value)
{
  Change *change = g_new0 (Change, 1);

  change->pspec = pspec;
  change->author = g_thread_self ();
  g_value_copy (value, g_value_init (&change->value, pspec->value_type));
  g_queue_push_tail (changes, change);
}

static void
free_change (gpointer change)
{
  g_value_unset (&((Change *) change)->value);
  g_free (change);
}

void
gst_detect_changes_clear (GQueue *changes)
{
  g_queue_clear_full (changes, free_change);
}

const GValue *
gst_detect_changes_find (GQueue *changes, GParamSpec *pspec)
{
  for (GList *link = changes->tail; link; link = link->prev) {
    const Change *change = link->data;

    if (change->pspec == pspec)
      return &change->value;
  }
  return NULL;
}

gboolean
gst_detect_changes_take (
    GQueue *changes, GParamSpec **pspecs, guint n_pspecs, GQueue *batch)
{
  for (GList *link = changes->head, *next; link; link = next) {
    const Change *change = link->data, *first = g_queue_peek_head (batch);
    gboolean listed = FALSE;

    next = link->next;
    for (guint i = 0; i < n_pspecs; i++)
      listed |= pspecs[i] == change->pspec;
    if (listed && (!first || first->author == change->author)) {
      g_queue_unlink (changes, link);
      g_queue_push_tail_link (batch, link);
    }
  }
  return !g_queue_is_empty (batch);
}

void
gst_detect_changes_swap (GQueue *batch, gpointer element)
{
  for (GList *link = batch->head; link; link = link->next) {
    Change *change = link->data;
    GValue old = G_VALUE_INIT;

    gst_detect_property_load (
        element, change->pspec, g_value_init (&old, change->pspec->value_type));
    gst_detect_property_store (element, change->pspec, &change->value);
    g_value_unset (&change->value);
    change->value = old;
  }
  /* A property may have been set twice. */
  g_queue_reverse (batch);
}
