#include "engine/draw/privacy.h"

#include <math.h>

#include "engine/draw/follower.h"

/* However slow the camera, a hold lasts this many frames. */
#define MIN_HOLD_FRAMES 2

struct DetPrivacy {
  DetFollower follower;
  DetFollowed overflow; /* the last object for which there was no room */
};

DetPrivacy *
det_privacy_new (void)
{
  DetPrivacy *privacy = g_new0 (DetPrivacy, 1);

  det_follower_init (&privacy->follower);
  return privacy;
}

void
det_privacy_free (DetPrivacy *privacy)
{
  det_follower_clear (&privacy->follower);
  g_free (privacy);
}

void
det_privacy_forget (DetPrivacy *privacy)
{
  g_array_set_size (privacy->follower.followed, 0);
  privacy->overflow.frame = 0;
}

static gboolean
is_chosen (const DetPrivacySettings *settings, GQuark label)
{
  for (guint i = 0; i < settings->n_labels; i++) {
    if (settings->labels[i] == label)
      return TRUE;
  }
  return settings->n_labels == 0;
}

GQuark
det_privacy_choose_label (
    const DetPrivacySettings *settings, const DetObject *object)
{
  if (!object->box.width || !object->box.height)
    return 0;
  if (is_chosen (settings, object->label))
    return object->label;
  for (guint i = 0; i < object->n_aliases; i++) {
    if (is_chosen (settings, object->aliases[i]))
      return object->aliases[i];
  }
  return 0;
}

/* @n_frames have passed since @held was last detected. */
static gboolean
has_expired (const DetFollowed *held, const DetPrivacySettings *settings,
    gdouble seconds, guint64 n_frames)
{
  return settings->hold_seconds == 0 ||
      (seconds - held->place.seconds > settings->hold_seconds &&
          n_frames > MIN_HOLD_FRAMES);
}

static void
forget_expired (
    DetPrivacy *privacy, const DetPrivacySettings *settings, gdouble seconds)
{
  GArray *all = privacy->follower.followed;
  guint64 frame = privacy->follower.frame + 1;

  for (guint i = all->len; i-- > 0;) {
    const DetFollowed *held = &g_array_index (all, DetFollowed, i);

    if (!is_chosen (settings, held->place.label) ||
        has_expired (held, settings, seconds, frame - held->frame))
      g_array_remove_index_fast (all, i);
  }
  if (has_expired (&privacy->overflow, settings, seconds,
          frame - privacy->overflow.frame))
    privacy->overflow.frame = 0;
}

static void
cover (const DetPrivacySettings *settings, const DetPlace *place,
    gdouble seconds, gboolean is_seen, DetDrawing *drawing)
{
  det_drawing_obscure (drawing,
      det_place_cover (place, settings->margin, seconds - place->seconds,
          is_seen, (DetSize){ drawing->width, drawing->height }),
      settings->style);
}

gboolean
det_privacy_hide (DetPrivacy *privacy, const DetPrivacySettings *settings,
    const DetResults *results, gdouble seconds, DetDrawing *drawing)
{
  DetFollower *follower = &privacy->follower;
  DetSize frame = { drawing->width, drawing->height };

  forget_expired (privacy, settings, seconds);
  det_follower_begin_frame (follower, seconds);

  for (guint i = 0; i < results->objects->len; i++) {
    const DetObject *object = &g_array_index (results->objects, DetObject, i);
    GQuark label = det_privacy_choose_label (settings, object);
    DetFollowed *held;

    if (!label)
      continue;

    DetPlace place = det_place_of (label, object->box, frame, seconds);

    if (object->predicted)
      cover (settings, &place, seconds, TRUE, drawing);
    else if ((held = det_follower_match (follower, &place)))
      det_follower_move (follower, held, &place, results->scanned);
    else
      privacy->overflow =
          (DetFollowed){ .place = place, .frame = follower->frame };
  }

  for (guint i = 0; i < follower->followed->len; i++) {
    const DetFollowed *held =
        &g_array_index (follower->followed, DetFollowed, i);

    cover (settings, &held->place, seconds, held->frame == follower->frame,
        drawing);
  }
  return privacy->overflow.frame == 0;
}
