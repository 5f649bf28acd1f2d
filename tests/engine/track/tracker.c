#include <malloc.h>
#include <math.h>

#include "engine/zones/shapes.h"
#include "engine/track/tracker.h"
#include "engine/zones/zones.h"

typedef struct {
  DetTracker *tracker;
  DetTrackerSettings settings;
  DetSize frame;
  gdouble period;
  DetResults *next, *last; /* the frame being filled, and the one before */
  guint started, ended;
} Scene;

static void
set_up (Scene *scene, gconstpointer unused)
{
  *scene = (Scene){ det_tracker_new (), det_tracker_defaults, { 2000, 1000 },
    0.1, det_results_new (), det_results_new (), 0, 0 };
  scene->next->scanned = TRUE;
}

static void
tear_down (Scene *scene, gconstpointer unused)
{
  det_tracker_free (scene->tracker);
  det_results_free (scene->next);
  det_results_free (scene->last);
}

static DetObject *
add (Scene *scene, const gchar *label, DetBox box, gdouble confidence)
{
  GArray *objects = scene->next->objects;
  DetObject object = { .id = objects->len,
    .parent = DET_NONE,
    .label = g_quark_from_string (label),
    .box = box,
    .confidence = confidence,
    .score = NAN,
    .track = DET_NONE };

  g_array_append_val (objects, object);
  return &g_array_index (objects, DetObject, object.id);
}

static DetObject *
add_person (Scene *scene, gint x, gdouble confidence)
{
  return add (scene, "person", (DetBox){ x, 100, 40, 90 }, confidence);
}

static gboolean
step (Scene *scene)
{
  DetResults *results = scene->next;
  gboolean within_limits = det_tracker_update (
      scene->tracker, &scene->settings, scene->frame, scene->period, results);

  for (guint i = 0; i < results->events->len; i++) {
    DetEventType type = g_array_index (results->events, DetEvent, i).type;

    scene->started += type == DET_EVENT_TRACK_START;
    scene->ended += type == DET_EVENT_TRACK_END;
  }
  scene->next = scene->last;
  scene->last = results;
  det_results_clear (scene->next);
  scene->next->scanned = TRUE;
  return within_limits;
}

/* Returns where the person would be next. */
static gint
walk (Scene *scene, gint x, gint speed, guint n_frames, gdouble confidence)
{
  for (guint i = 0; i < n_frames; i++, x += speed) {
    if (confidence > 0)
      add_person (scene, x, confidence);
    step (scene);
  }
  return x;
}

static guint
n_out (const Scene *scene)
{
  return scene->last->objects->len;
}

static const DetObject *
out (const Scene *scene, guint index)
{
  g_assert_cmpuint (index, <, n_out (scene));
  return &g_array_index (scene->last->objects, DetObject, index);
}

#define assert_only_track_1(scene) \
  G_STMT_START \
  { \
    g_assert_cmpint (out (scene, 0)->track, ==, 1); \
    g_assert_cmpuint ((scene)->started, ==, 1); \
    g_assert_cmpuint ((scene)->ended, ==, 0); \
  } \
  G_STMT_END

static void
test_stray_box (Scene *scene, gconstpointer unused)
{
  walk (scene, 100, 0, 1, 1);
  g_assert_cmpint (out (scene, 0)->track, ==, DET_NONE);
  walk (scene, 0, 0, 100, 0);
  g_assert_cmpuint (n_out (scene) + scene->started + scene->ended, ==, 0);

  scene->settings.drop_untracked = TRUE;
  walk (scene, 100, 0, 1, 1);
  g_assert_cmpuint (n_out (scene), ==, 0);
  walk (scene, 100, 0, 1, 1);
  assert_only_track_1 (scene);
}

static void
test_occlusion (Scene *scene, gconstpointer unused)
{
  gint x = walk (scene, walk (scene, 100, 8, 20, 0.9), 8, 5, 0);

  g_assert_true (out (scene, 0)->predicted);
  g_assert_cmpint (ABS (out (scene, 0)->box.x - (x - 8)), <=, 1);
  x = walk (scene, x, 8, 20, 0);
  g_assert_cmpuint (n_out (scene), ==, 0);
  walk (scene, x, 8, 1, 0.9);
  g_assert_false (out (scene, 0)->predicted);
  assert_only_track_1 (scene);

  walk (scene, 0, 0, 39, 0);
  g_assert_cmpuint (scene->ended, ==, 0);
  walk (scene, 0, 0, 2, 0);
  g_assert_cmpuint (scene->ended, ==, 1);
}

static void
test_turns_while_hidden (Scene *scene, gconstpointer unused)
{
  gint x = walk (scene, 100, 20, 20, 0.9);

  walk (scene, 0, 0, 15, 0);
  walk (scene, x - 20, -20, 5, 0.9);
  assert_only_track_1 (scene);
}

static void
test_sharp_turns (Scene *scene, gconstpointer unused)
{
  const gint speeds[] = { 20, -20, 0, 20, 0, -20 };
  gint x = 500;

  scene->period = 1 / 30.0;
  for (guint i = 0; i < G_N_ELEMENTS (speeds); i++) {
    x = walk (scene, x, speeds[i], 25, 0.9);
    g_assert_cmpuint (n_out (scene), ==, 1);
    assert_only_track_1 (scene);
  }
}

static void
test_two_cross (Scene *scene, gconstpointer unused)
{
  for (gint i = 0; i < 60; i++) {
    add_person (scene, 100 + 5 * i, 0.9);
    add_person (scene, 400 - 5 * i, 0.8);
    step (scene);
    if (i > 5)
      g_assert_cmpuint (n_out (scene), ==, 2);
  }
  g_assert_cmpint (out (scene, 0)->track, ==, 1);
  g_assert_cmpint (out (scene, 1)->track, ==, 2);
  g_assert_cmpuint (scene->started, ==, 2);
}

/* The walker is hidden by a person who is first detected at that moment. */
static void
test_passes_behind_another (Scene *scene, gconstpointer unused)
{
  gint x = walk (scene, 100, 10, 20, 0.9);

  for (gint i = 0; i < 16; i++) {
    add (scene, "person", (DetBox){ x + 5, 110, 46, 100 }, 0.9);
    if (i >= 8)
      add_person (scene, x + 10 * i, 0.9);
    step (scene);
    if (i == 7)
      g_assert_cmpint (out (scene, 0)->track, ==, 1);
  }
  g_assert_cmpint (out (scene, 0)->track, ==, 2);
  g_assert_cmpint (out (scene, 1)->track, ==, 1);
}

static void
test_weak_boxes (Scene *scene, gconstpointer unused)
{
  gint x;

  walk (scene, 900, 0, 100, 0.4);
  walk (scene, 500, 8, 30, 0.2);
  g_assert_cmpuint (scene->started, ==, 0);

  x = walk (scene, 100, 8, 30, 0.4);
  assert_only_track_1 (scene);
  x = walk (scene, x, 8, 20, 0.1);
  g_assert_false (out (scene, 0)->predicted);
  assert_only_track_1 (scene);

  /* Clutter does not keep a track for ever. */
  walk (scene, x, 0, 100, 0.1);
  g_assert_cmpuint (scene->ended, ==, 1);
}

static void
test_parked_object_fades (Scene *scene, gconstpointer unused)
{
  static const gdouble confidences[] = { 0.8, 0.4, 0.8, 0.05, 0.3, 0.8 };

  /* It is too faint for a track at first. */
  walk (scene, 100, 0, 100, 0.4);
  for (guint i = 0; i < G_N_ELEMENTS (confidences); i++) {
    for (gint frame = 0; frame < 300; frame++)
      walk (scene, 100 + frame % 3, 0, 1, frame % 10 == 5 ? 0 : confidences[i]);
    assert_only_track_1 (scene);
  }
  walk (scene, 0, 0, 45, 0);
  g_assert_cmpuint (scene->ended, ==, 1);
}

static void
test_fades_as_it_parks (Scene *scene, gconstpointer unused)
{
  walk (scene, walk (scene, 100, 8, 30, 0.8), 0, 1000, 0.3);
  assert_only_track_1 (scene);
}

static void
test_lost_at_a_signpost (Scene *scene, gconstpointer unused)
{
  walk (scene, 400, 0, 50, 0.4);
  for (gint x = 100; x < 400; x += 10) {
    if (x < 370)
      add_person (scene, 400, 0.4);
    walk (scene, x, 0, 1, 0.9);
  }
  walk (scene, 400, 0, 5, 0.4);
  assert_only_track_1 (scene);
  walk (scene, 400, 0, 100, 0.4);
  g_assert_cmpuint (scene->ended, ==, 1);
  g_assert_cmpuint (scene->started, ==, 1);
}

static void
test_a_moment_establishes_nothing (Scene *scene, gconstpointer unused)
{
  walk (scene, 100, 0, 5, 0.9);
  assert_only_track_1 (scene);
  walk (scene, 100, 0, 100, 0.4);
  g_assert_cmpuint (scene->ended, ==, 1);
}

static void
test_labels_stay_apart (Scene *scene, gconstpointer unused)
{
  walk (scene, 100, 0, 10, 1);
  for (guint i = 0; i < 2; i++) {
    add (scene, "dog", (DetBox){ 100, 100, 40, 90 }, 1);
    step (scene);
  }
  g_assert_cmpint (out (scene, 0)->track, ==, 2);
  g_assert_cmpint (out (scene, 1)->track, ==, 1);
  g_assert_true (out (scene, 1)->predicted);
}

static void
test_parents (Scene *scene, gconstpointer unused)
{
  const DetBox face = { 110, 105, 20, 20 };

  for (guint i = 0; i < 10; i++) {
    add_person (scene, 104, 0.6);
    add_person (scene, 100, 0.9);
    add (scene, "face", face, 0.9)->parent = 0;
    step (scene);
    g_assert_cmpuint (n_out (scene), ==, 2);
    g_assert_cmpint (out (scene, 0)->id, ==, 1);
    g_assert_cmpint (out (scene, 1)->parent, ==, 1);
  }

  add_person (scene, 900, 0.9);
  add_person (scene, 100, 0.9);
  step (scene);
  g_assert_true (out (scene, 2)->predicted);
  g_assert_cmpint (out (scene, 2)->parent, ==, 1);

  step (scene);
  g_assert_cmpuint (n_out (scene), ==, 2);
  for (guint i = 0; i < 2; i++)
    g_assert_cmpint (out (scene, i)->parent, ==,
        out (scene, i)->box.width == face.width ? out (scene, 1 - i)->id
                                                : DET_NONE);
}

static void
test_unscanned_frames (Scene *scene, gconstpointer unused)
{
  scene->period = 0.04;
  for (gint i = 0; i < 60; i++) {
    scene->next->scanned = i % 5 == 0;
    add_person (scene, 100 + 4 * (i - i % 5), 1);
    /* From a second detector, which scans every frame. */
    add (scene, "face", (DetBox){ 900 + 2 * i, 50, 30, 30 }, 1);
    step (scene);
    g_assert_cmpuint (n_out (scene), ==, 2);
    g_assert_cmpint (out (scene, 0)->track, ==, i < 5 ? DET_NONE : 2);
    g_assert_false (out (scene, 1)->predicted);
    if (i >= 15) {
      g_assert_cmpint (out (scene, 0)->predicted, ==, i % 5 != 0);
      g_assert_cmpint (ABS (out (scene, 0)->box.x - (100 + 4 * i)), <=, 1);
    }
  }
}

static void
test_rare_scans (Scene *scene, gconstpointer unused)
{
  for (gint i = 0; i < 400; i++) {
    scene->next->scanned = i % 60 == 0;
    add_person (scene, 100 + i / 60 * 10, 1);
    step (scene);
  }
  assert_only_track_1 (scene);
}

static void
test_gaps (Scene *scene, gconstpointer unused)
{
  walk (scene, 100, 0, 10, 1);
  scene->period = 60;
  walk (scene, 100, 0, 1, 1);
  g_assert_cmpuint (scene->ended, ==, 1);

  /* Once a frame a minute is the usual rate, it no longer counts as a gap. */
  walk (scene, 100, 0, 10, 1);
  g_assert_cmpint (out (scene, 0)->track, ==, 2);
  g_assert_cmpuint (scene->ended, ==, 1);
}

static void
test_leaves_frame (Scene *scene, gconstpointer unused)
{
  walk (scene, walk (scene, 1760, 10, 20, 1), 10, 5, 0);
  g_assert_cmpuint (n_out (scene), ==, 0);
  g_assert_cmpuint (scene->ended, ==, 1);
}

static void
test_smoothing (Scene *scene, gconstpointer unused)
{
  for (gint i = 0; i < 40; i++)
    walk (scene, i % 2 ? 104 : 96, 0, 1, 1);
  g_assert_cmpint (ABS (out (scene, 0)->box.x - 100), <=, 2);
  scene->settings.smooth = FALSE;
  walk (scene, 96, 0, 1, 1);
  g_assert_cmpint (out (scene, 0)->box.x, ==, 96);
}

static void
test_crowd (Scene *scene, gconstpointer unused)
{
  const gint n = DET_TRACKER_MAX_OBJECTS;

  for (gint frame = 0; frame < 6; frame++) {
    for (gint i = 0; i < n; i++)
      add (scene, "ant",
          (DetBox){ i / 64 * 30 + 2 * frame, i % 64 * 15, 12, 12 }, 1);
    if (frame == 5)
      add_person (scene, 0, 0.9);
    g_assert_cmpint (step (scene), ==, frame < 5);
    for (gint i = 0; frame > 0 && i < n; i++)
      g_assert_cmpint (out (scene, i)->track, ==, i + 1);
  }
  g_assert_cmpint (out (scene, n)->track, ==, DET_NONE);
}

static void
add_noise (Scene *scene, GRand *random)
{
  static const gint spans[] = { 3, 60, 60, 60, 1 << 20 };
  gint span = spans[g_rand_int_range (random, 0, G_N_ELEMENTS (spans))];

  for (gint i = g_rand_int_range (random, 0, 12); i > 0; i--) {
    DetBox box = { g_rand_int_range (random, -span, span),
      g_rand_int_range (random, 0, span), g_rand_int_range (random, 0, span),
      g_rand_int_range (random, 0, span) };
    DetObject *object =
        add (scene, i % 3 ? "a" : "b", box, g_rand_double (random));

    object->parent = g_rand_int_range (random, -1, 12);
  }
}

static void
check_frame (const Scene *scene, GHashTable *alive)
{
  for (guint i = 0; i < scene->last->events->len; i++) {
    const DetEvent *event = &g_array_index (scene->last->events, DetEvent, i);
    gpointer track = GINT_TO_POINTER (event->track);

    g_assert_true (event->type == DET_EVENT_TRACK_START
            ? g_hash_table_add (alive, track)
            : g_hash_table_remove (alive, track));
  }
  for (guint i = 0; i < n_out (scene); i++) {
    const DetObject *object = out (scene, i);
    gboolean has_parent = FALSE;

    g_assert_true (object->track == DET_NONE ||
        g_hash_table_contains (alive, GINT_TO_POINTER (object->track)));
    for (guint j = 0; j < n_out (scene); j++) {
      const DetObject *other = out (scene, j);

      if (j == i)
        continue;
      g_assert_cmpint (other->id, !=, object->id);
      g_assert_true (
          object->track == DET_NONE || other->track != object->track);
      has_parent |= other->id == object->parent;
    }
    g_assert_true (has_parent || object->parent == DET_NONE);
  }
}

/* Whatever comes in, ids are unique, parents exist and events pair up. */
static void
test_noise (Scene *scene, gconstpointer unused)
{
  static const gdouble periods[] = { 0, 1e-9, 0.03, 0.5, 1e10 };
  g_autoptr (GRand) random = g_rand_new_with_seed (5);
  g_autoptr (GHashTable) alive = g_hash_table_new (NULL, NULL);

  for (guint frame = 0; frame < 20000; frame++) {
    if (frame % 50 == 0) {
      scene->period =
          periods[g_rand_int_range (random, 0, G_N_ELEMENTS (periods))];
      scene->frame = (DetSize){ g_rand_int_range (random, 1, 300),
        g_rand_int_range (random, 1, 300) };
      scene->settings.drop_untracked = g_rand_boolean (random);
      scene->settings.min_hits = g_rand_int_range (random, 1, 3);
    }
    scene->next->scanned = frame % 7 != 0;
    add_noise (scene, random);
    step (scene);
    check_frame (scene, alive);
  }
  g_assert_cmpuint (scene->ended, >, 1000);
}

/* People jostle in a queue, upright and in a frame that is stored turned. */
static void
test_any_way_up (Scene *scene, gconstpointer unused)
{
  for (DetOrientation turn = 1; turn < DET_N_ORIENTATIONS; turn++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (turn);
    Scene turned;

    tear_down (scene, NULL);
    set_up (scene, NULL);
    set_up (&turned, NULL);
    turned.frame = det_size_to_upright (scene->frame, turn);
    for (gint frame = 0; frame < 100; frame++) {
      for (gint i = 0; i < 6; i++) {
        DetBox box = { 300 + 25 * i + g_rand_int_range (random, 0, 20),
          300 + g_rand_int_range (random, 0, 40),
          g_rand_int_range (random, 20, 70),
          g_rand_int_range (random, 80, 99) };
        gdouble confidence = g_rand_double_range (random, 0.3, 1);

        add (scene, "person", box, confidence);
        add (&turned, "person", det_box_to_stored (box, turn, turned.frame),
            confidence);
      }
      turned.next->orientation = turn;
      step (scene);
      step (&turned);
      g_assert_cmpuint (n_out (&turned), ==, n_out (scene));
      for (guint i = 0; i < n_out (scene); i++)
        g_assert_cmpint (out (&turned, i)->track, ==, out (scene, i)->track);
    }
    g_assert_cmpuint (turned.started, >=, 4);
    tear_down (&turned, NULL);
  }
}

static void
test_flat_memory (Scene *scene, gconstpointer unused)
{
  gchar config[] =
      "[line gate]\npoints=0.1,1;0.1,0\n[zone all]\npoints=0,0;1,0;0,1";
  g_autoptr (DetZones) zones = det_zones_new (det_tally_new ());
  gsize early = 0;

  if (mallinfo2 ().uordblks == 0) {
    g_test_skip ("this allocator has no statistics");
    return;
  }
  det_zones_set_shapes (zones, det_shapes_parse (config, NULL));
  for (gint frame = 0; frame < 200000; frame++) {
    if (frame == 10000)
      early = mallinfo2 ().uordblks;
    if (frame % 70 < 20)
      add_person (scene, 100 + frame % 70 * 10, 1);
    step (scene);
    det_zones_update (
        zones, &det_zones_defaults, scene->frame, scene->period, scene->last);
    det_zones_take_events (zones, scene->last->events);
  }
  g_assert_cmpuint (mallinfo2 ().uordblks, <, early + 8192);
  g_assert_cmpuint (
      det_tally_get (det_zones_get_tally (zones), TRUE, "gate")->in, ==,
      200000 / 70);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#define ADD(name) \
  g_test_add ("/tracker/" #name, Scene, NULL, set_up, test_##name, tear_down)
  ADD (stray_box);
  ADD (occlusion);
  ADD (turns_while_hidden);
  ADD (sharp_turns);
  ADD (two_cross);
  ADD (passes_behind_another);
  ADD (weak_boxes);
  ADD (parked_object_fades);
  ADD (fades_as_it_parks);
  ADD (lost_at_a_signpost);
  ADD (a_moment_establishes_nothing);
  ADD (labels_stay_apart);
  ADD (parents);
  ADD (unscanned_frames);
  ADD (rare_scans);
  ADD (gaps);
  ADD (leaves_frame);
  ADD (smoothing);
  ADD (crowd);
  ADD (noise);
  ADD (any_way_up);
  ADD (flat_memory);
  return g_test_run ();
}
