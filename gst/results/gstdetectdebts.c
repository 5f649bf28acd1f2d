#include "gst/results/gstdetectdebts.h"

#include "gst/results/gstdetectmeta.h"

/* A GVariant "au" of GQuarks. */
#define FIELD "owed"

static gboolean
has_label (const GQuark *labels, gsize n_labels, GQuark label)
{
  for (gsize i = 0; i < n_labels; i++) {
    if (labels[i] == label)
      return TRUE;
  }
  return FALSE;
}

const GQuark *
gst_detect_debts_get (GstBuffer *buffer, gsize *n_labels)
{
  return gst_detect_get_array (
      gst_detect_get_results (buffer), FIELD, sizeof (GQuark), n_labels);
}

static void
set_owed (GstBuffer *buffer, const GQuark *labels, gsize n_labels)
{
  gst_detect_meta_set_array (gst_detect_meta_edit (buffer), FIELD, "u", labels,
      n_labels, sizeof *labels);
}

void
gst_detect_debts_add (GstBuffer *buffer, const GQuark *labels, guint n_labels)
{
  gsize n_earlier, n_all;
  const GQuark *earlier = gst_detect_debts_get (buffer, &n_earlier);
  g_autofree GQuark *all = g_new (GQuark, n_earlier + n_labels);

  for (n_all = 0; n_all < n_earlier; n_all++)
    all[n_all] = earlier[n_all];
  for (guint i = 0; i < n_labels; i++) {
    if (!has_label (all, n_all, labels[i]))
      all[n_all++] = labels[i];
  }
  if (n_all > n_earlier)
    set_owed (buffer, all, n_all);
}

void
gst_detect_debts_pay (GstBuffer *buffer, const GQuark *labels, guint n_labels)
{
  gsize n_owed, n_left = 0;
  const GQuark *owed = gst_detect_debts_get (buffer, &n_owed);
  g_autofree GQuark *left = g_new (GQuark, n_owed);

  for (gsize i = 0; n_labels > 0 && i < n_owed; i++) {
    if (!has_label (labels, n_labels, owed[i]))
      left[n_left++] = owed[i];
  }
  if (n_left < n_owed)
    set_owed (buffer, left, n_left);
}

gboolean
gst_detect_debts_hold (const GstStructure *meta, GQuark label)
{
  gsize n_labels;
  const GQuark *labels =
      gst_detect_get_array (meta, FIELD, sizeof *labels, &n_labels);

  return has_label (labels, n_labels, label);
}
