#include "gst/output/gstdetectconsumers.h"

#include <gst/base/base.h>

#include "gst/base/gstdetectcaps.h"

/* Ends the walk in a pipeline that has a loop. */
#define MAX_DEPTH 64

static guint
count_cuda_structures (const GstCaps *caps)
{
  guint count = 0;

  for (guint i = 0; i < gst_caps_get_size (caps); i++) {
    GstCapsFeatures *features = gst_caps_get_features (caps, i);

    count += !gst_caps_features_is_any (features) &&
        gst_caps_features_contains (features, GST_DETECT_CUDA_MEMORY);
  }
  return count;
}

static gboolean
takes_only_cuda (GstPad *sinkpad)
{
  g_autoptr (GstCaps) caps = gst_pad_query_caps (sinkpad, NULL);
  guint count = count_cuda_structures (caps);

  return count > 0 && count == gst_caps_get_size (caps);
}

/* Ours name CUDA memory too, but only pass on what they are given. */
static gboolean
uses_cuda (GstPad *sinkpad)
{
  g_autoptr (GstCaps) caps = gst_pad_get_pad_template_caps (sinkpad);
  g_autoptr (GstObject) parent = gst_pad_get_parent (sinkpad);

  return count_cuda_structures (caps) > 0 &&
      !(GST_IS_BASE_TRANSFORM (parent) &&
          GST_BASE_TRANSFORM_GET_CLASS (parent)->transform == NULL);
}

static gboolean
discards (GstPad *sinkpad)
{
  g_autoptr (GstObject) parent = gst_pad_get_parent (sinkpad);
  gboolean hands_off = TRUE;

  if (parent && g_str_equal (G_OBJECT_TYPE_NAME (parent), "GstFakeSink"))
    g_object_get (parent, "signal-handoffs", &hands_off, NULL);
  return !hands_off;
}

static gboolean
all_take_cuda (GstPad *srcpad, guint depth)
{
  g_autoptr (GstPad) peer = gst_pad_get_peer (srcpad);

  if (depth == MAX_DEPTH)
    return FALSE;
  /* Linking a loose end will have upstream ask again. */
  if (!peer || uses_cuda (peer) || discards (peer) || takes_only_cuda (peer))
    return TRUE;

  GstIterator *links = gst_pad_iterate_internal_links (peer);
  g_auto (GValue) link = G_VALUE_INIT;
  GstIteratorResult result = GST_ITERATOR_ERROR;
  gboolean take = FALSE;

  while (links &&
      (result = gst_iterator_next (links, &link)) == GST_ITERATOR_OK &&
      (take = all_take_cuda (g_value_get_object (&link), depth + 1)))
    ;
  g_clear_pointer (&links, gst_iterator_free);
  return take && result == GST_ITERATOR_DONE;
}

gboolean
gst_detect_consumers_take_cuda (GstPad *srcpad)
{
  return all_take_cuda (srcpad, 0);
}
