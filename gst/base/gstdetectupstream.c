#include "gst/base/gstdetectupstream.h"

/* In case a pipeline has a loop. */
#define MAX_PADS 256

/* The sink pad that feeds @srcpad, or NULL unless there is exactly one. */
static GstPad *
find_feeder (GstPad *srcpad)
{
  GstIterator *links = gst_pad_iterate_internal_links (srcpad);
  GValue item = G_VALUE_INIT;
  GstPad *feeder = NULL;

  if (!links)
    return NULL;
  if (gst_iterator_next (links, &item) == GST_ITERATOR_OK)
    feeder = g_value_dup_object (&item);
  if (feeder && gst_iterator_next (links, &item) != GST_ITERATOR_DONE)
    gst_clear_object (&feeder);
  g_value_unset (&item);
  gst_iterator_free (links);
  return feeder;
}

void
gst_detect_walk_upstream (
    GstPad *sinkpad, GstDetectVisitor visit, gpointer data)
{
  g_autoptr (GstPad) pad = gst_object_ref (sinkpad);

  for (gint i = 0; pad && i < MAX_PADS; i++) {
    g_autoptr (GstPad) peer = gst_pad_get_peer (pad);

    if (!peer)
      return;

    g_autoptr (GstElement) element = gst_pad_get_parent_element (peer);

    gst_object_unref (pad);
    pad = find_feeder (peer);
    if (!visit (peer, GST_IS_BIN (element) ? NULL : element, !pad, data))
      return;
  }
}

gboolean
gst_detect_is_of_class (GstElement *element, const gchar *word)
{
  const gchar *words =
      gst_element_get_metadata (element, GST_ELEMENT_METADATA_KLASS);

  return words && strstr (words, word);
}
