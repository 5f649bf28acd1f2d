#include "gst/output/gstdetecthider.h"

#include "engine/draw/leads.h"
#include "gst/base/gstdetectdrawing.h"
#include "gst/output/gstdetectroute.h"
#include "gst/output/gstdetectunscanned.h"
#include "gst/results/gstdetectdebts.h"
#include "gst/results/gstdetectevidence.h"

#define GST_CAT_DEFAULT gst_detect_category_of (self->element)

struct GstDetectHider {
  GstDetectDelay *element;
  DetPrivacy *privacy;
  DetLeads *leads;
  DetResults *previewed;
  GstDetectUnscanned *unscanned;
  gboolean warned_of_sight, warned_of_room, told_of_interval;
};

GstDetectHider *
gst_detect_hider_new (GstDetectDelay *element)
{
  GstDetectHider *self = g_new0 (GstDetectHider, 1);

  self->element = element;
  self->privacy = det_privacy_new ();
  self->leads = det_leads_new ();
  self->previewed = det_results_new ();
  self->unscanned = gst_detect_unscanned_new ();
  return self;
}

void
gst_detect_hider_free (GstDetectHider *self)
{
  det_privacy_free (self->privacy);
  det_leads_free (self->leads);
  det_results_free (self->previewed);
  gst_detect_unscanned_free (self->unscanned);
  g_free (self);
}

void
gst_detect_hider_preview (GstDetectHider *self, const GstDetectHiding *hiding,
    GstBuffer *buffer, const GstVideoInfo *info, gdouble seconds)
{
  gst_detect_route_check (GST_BASE_TRANSFORM_SINK_PAD (self->element), buffer);
  gst_detect_results_read (buffer, info, self->previewed);
  gst_detect_evidence_complete (
      buffer, info, self->previewed, hiding->fail_closed);
  det_leads_preview (self->leads, &hiding->privacy, self->previewed,
      (DetSize){ info->width, info->height }, seconds);
}

void
gst_detect_hider_forget_previews (GstDetectHider *self)
{
  det_leads_forget (self->leads);
}

void
gst_detect_hider_begin_frame (GstDetectHider *self)
{
  const GstDetectDeparture *departure =
      gst_detect_delay_get_departure (self->element);

  if (departure->is_photograph)
    det_privacy_forget (self->privacy);
  if (departure->was_previewed)
    det_leads_pass (self->leads, departure->seconds);
}

static void
warn_of_unseen_frame (GstDetectHider *self, const GstDetectVerdict *verdict)
{
  g_autofree gchar *name = g_utf8_make_valid (
      verdict->label ? g_quark_to_string (verdict->label) : "objects", -1);

  if (verdict->sight == GST_DETECT_NOT_SEARCHED)
    GST_ELEMENT_WARNING (self->element, STREAM, FAILED,
        ("Hiding whole frames, because no detector searched them for %s.",
            name),
        ("Put a detector with that label before this element, or set "
         "fail-closed=false if it comes from another plugin."));
  else
    GST_ELEMENT_WARNING (self->element, STREAM, FAILED,
        ("Hiding whole frames, because no detector searched them for %s as "
         "they arrive here: its boxes or its parents are missing.",
            name),
        ("Crop, turn, mix and filter the video before the detectors, or after "
         "this element. A detector with `within` needs one for its parents."));
  self->warned_of_sight = TRUE;
}

static void
warn_of_early_frame (GstDetectHider *self)
{
  GST_ELEMENT_WARNING (self->element, STREAM, FAILED,
      ("Hiding whole frames, because there is no room to delay them for "
       "lead-seconds."),
      ("At most 4 GiB can wait, at 240 frames a second or twice the rate in "
       "the caps."));
  self->warned_of_room = TRUE;
}

static void
hide_changes (GstDetectHider *self, const GstDetectHiding *hiding,
    const GstDetectMoment *moment, DetDrawing *drawing)
{
  const GArray *boxes =
      gst_detect_unscanned_find (self->unscanned, moment->buffer, moment->info);

  for (guint i = 0; i < boxes->len; i++)
    det_drawing_obscure (
        drawing, g_array_index (boxes, DetBox, i), hiding->privacy.style);
  if (boxes->len > 0 && !self->told_of_interval) {
    self->told_of_interval = TRUE;
    GST_ELEMENT_INFO (self->element, STREAM, FAILED,
        ("Hiding all that changes between a detector's scans. A lead-seconds "
         "as long as its detect-interval hides only the objects."),
        (NULL));
  }
}

/* Hides what no detector has seen. Returns FALSE if that is the whole frame. */
static gboolean
hide_unseen (GstDetectHider *self, const GstDetectHiding *hiding,
    const GstDetectMoment *moment, DetDrawing *drawing)
{
  const GstDetectDeparture *departure =
      gst_detect_delay_get_departure (self->element);
  GstDetectVerdict verdict = gst_detect_evidence_judge (moment->buffer,
      moment->results, hiding->privacy.labels, hiding->privacy.n_labels);

  if (verdict.sight != GST_DETECT_SEEN) {
    if (!self->warned_of_sight)
      warn_of_unseen_frame (self, &verdict);
    return FALSE;
  }
  if (!verdict.is_repeated && verdict.may_repeat)
    gst_detect_unscanned_remember (
        self->unscanned, moment->buffer, moment->info);
  else if (verdict.is_repeated &&
      !(departure->was_previewed &&
          det_leads_reach_a_scan (self->leads, departure->seconds)))
    hide_changes (self, hiding, moment, drawing);
  return TRUE;
}

static GstVideoInfo
hide_whole (const GstDetectHiding *hiding, const GstDetectMoment *moment,
    DetDrawing *drawing)
{
  const GstVideoMeta *stored = gst_buffer_get_video_meta (moment->buffer);
  GstVideoInfo info = *moment->info;

  if (stored && gst_detect_shows_beyond_caps (moment->buffer, &info)) {
    info.width = stored->width;
    info.height = stored->height;
  }
  gst_detect_drawing_begin (drawing, &info);
  det_drawing_obscure (drawing, (DetBox){ 0, 0, info.width, info.height },
      hiding->privacy.style);
  return info;
}

GstVideoInfo
gst_detect_hider_hide (GstDetectHider *self, const GstDetectHiding *hiding,
    const GstDetectMoment *moment, DetDrawing *drawing)
{
  const DetPrivacySettings *privacy = &hiding->privacy;
  const GstDetectDeparture *departure =
      gst_detect_delay_get_departure (self->element);
  gboolean whole = departure->is_early;

  if (departure->is_early && !self->warned_of_room)
    warn_of_early_frame (self);
  if (!departure->was_previewed)
    gst_detect_route_check (
        GST_BASE_TRANSFORM_SINK_PAD (self->element), moment->buffer);
  gst_detect_evidence_complete (
      moment->buffer, moment->info, moment->results, hiding->fail_closed);

  gst_detect_drawing_begin (drawing, moment->info);
  if (hiding->fail_closed)
    whole |= !hide_unseen (self, hiding, moment, drawing);
  whole |= !det_privacy_hide (self->privacy, privacy, moment->results,
      (gdouble) moment->tick.time / GST_SECOND, drawing);
  if (departure->was_previewed)
    whole |=
        !det_leads_hide (self->leads, privacy, departure->seconds, drawing);
  gst_detect_debts_pay (moment->buffer, privacy->labels, privacy->n_labels);
  return whole ? hide_whole (hiding, moment, drawing) : *moment->info;
}
