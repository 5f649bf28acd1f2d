#include "findings.h"

#include "failure.h"

Findings *
findings_new (void)
{
  Findings *self = g_new0 (Findings, 1);

  self->appearances = g_array_new (FALSE, FALSE, sizeof (Appearance));
  self->recent = g_array_new (FALSE, FALSE, sizeof (guint));
  self->notes = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
findings_free (Findings *self)
{
  g_array_unref (self->appearances);
  g_array_unref (self->recent);
  g_ptr_array_unref (self->notes);
  g_free (self);
}

static Appearance *
get_recent (Findings *self, guint index)
{
  return &g_array_index (self->appearances, Appearance,
      g_array_index (self->recent, guint, index));
}

static gboolean
holds_center_of (const GstVideoRectangle *box, const GstVideoRectangle *other)
{
  gint x = other->x + other->w / 2, y = other->y + other->h / 2;

  return x >= box->x && x < box->x + box->w && y >= box->y &&
      y < box->y + box->h;
}

/* Faint objects have no track, and neither have the boxes of further
 * detectors, so the place counts too. */
static Appearance *
find_earlier (Findings *self, const Appearance *seen)
{
  Appearance *at_that_place = NULL;

  for (guint i = 0; i < self->recent->len; i++) {
    Appearance *earlier = get_recent (self, i);
    gboolean both_tracked = seen->track >= 0 && earlier->track >= 0;

    if (both_tracked && earlier->track == seen->track)
      return earlier;
    if (!both_tracked && !at_that_place && earlier->label == seen->label &&
        (holds_center_of (&earlier->box, &seen->box) ||
            holds_center_of (&seen->box, &earlier->box)))
      at_that_place = earlier;
  }
  return at_that_place;
}

static void
add_detection (Findings *self, const Appearance *seen)
{
  Appearance *earlier = find_earlier (self, seen);

  if (!earlier) {
    g_array_append_val (self->recent, self->appearances->len);
    g_array_append_vals (self->appearances, seen, 1);
    return;
  }
  if (seen->last_frame > earlier->last_frame + 1 &&
      seen->last_seen - earlier->last_seen > earlier->longest_miss) {
    earlier->longest_miss = seen->last_seen - earlier->last_seen;
    earlier->missed_at = earlier->last_seen + earlier->longest_miss / 2;
  }
  if (seen->confidence > earlier->confidence) {
    earlier->confidence = seen->confidence;
    earlier->surest_at = seen->surest_at;
  }
  if (seen->last_frame > earlier->last_frame)
    earlier->box = seen->box;
  earlier->track = MAX (earlier->track, seen->track);
  earlier->last_seen = seen->last_seen;
  earlier->last_frame = seen->last_frame;
}

void
findings_add_frame (Findings *self, GstBuffer *buffer, gdouble seconds)
{
  const GstStructure *results = gst_detect_get_results (buffer);
  gboolean has_objects = FALSE;
  gpointer state = NULL;
  GstMeta *meta;

  for (guint i = self->recent->len; i-- > 0;) {
    if (seconds - get_recent (self, i)->last_seen >
        self->hold_seconds + self->lead_seconds)
      g_array_remove_index (self->recent, i);
  }

  while ((meta = gst_buffer_iterate_meta_filtered (
              buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE))) {
    GstVideoRegionOfInterestMeta *roi = (GstVideoRegionOfInterestMeta *) meta;
    const GstDetectDetails *details = gst_detect_get_details (results, roi);

    if (!details || details->predicted)
      continue;
    has_objects = TRUE;
    add_detection (self,
        &(Appearance){ .label = roi->roi_type,
            .track = details->track,
            .box = { roi->x, roi->y, roi->w, roi->h },
            .first_seen = seconds,
            .last_seen = seconds,
            .confidence = details->confidence,
            .surest_at = seconds,
            .last_frame = self->n_frames });
  }
  self->n_frames++;
  self->n_frames_with_objects += has_objects;
  self->seconds = seconds;
}

void
findings_note (Findings *self, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (self->notes, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

static gchar *
list_labels (const Findings *self)
{
  g_autoptr (GHashTable) listed = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < self->appearances->len; i++) {
    GQuark label = g_array_index (self->appearances, Appearance, i).label;

    if (g_hash_table_add (listed, GUINT_TO_POINTER (label)))
      g_string_append_printf (
          text, "%s%s", text->len ? ", " : "", g_quark_to_string (label));
  }
  return make_printable (text->str);
}

gchar *
findings_summarise (const Findings *self)
{
  if (self->appearances->len == 0)
    return g_strdup ("NOTHING FOUND, so nothing is hidden");

  g_autofree gchar *labels = list_labels (self);
  GString *text = g_string_new (NULL);

  g_string_printf (text, "hid %u (%s)", self->appearances->len, labels);
  if (self->n_frames > 1)
    g_string_append_printf (text,
        ", detected in %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " frames",
        self->n_frames_with_objects, self->n_frames);
  return g_string_free (text, FALSE);
}
