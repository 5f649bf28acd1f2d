/* The tamper watch on vtest.avi, a street camera at 10 frames a second. */

#include "engine/keypoints/tamper.h"

#include "cpu/pixels.h"
#include "tests/support/pictures.h"
#include "tests/support/backend.h"

#define FRAME_SECONDS 0.1
#define FRAMES 795
#define WIDTH 768
#define HEIGHT 576
/* An alarm, and its end, are due within this many frames. */
#define DUE 20

typedef struct {
  const gchar *name;
  const gchar *kind;
  gint start; /* one of `starts` */
  gint shift_x, shift_y;
  DetBox cover;
  guint8 cover_gray;
  gint blur, noise;
} Attack;

static const gint starts[] = { 30, 150, 500 };

static const Attack attacks[] = {
  { "right", "moved", 30, .shift_x = WIDTH / 20 },
  { "left", "moved", 150, .shift_x = -WIDTH / 20 },
  { "down", "moved", 500, .shift_y = WIDTH / 20 },
  { "far", "moved", 150, .shift_x = WIDTH / 2, .shift_y = -HEIGHT / 3 },
  { "cover-left", "covered", 30, .cover = { 0, 0, WIDTH * 7 / 10, HEIGHT } },
  { "cover-right", "covered", 150,
      .cover = { WIDTH * 3 / 10, 0, WIDTH, HEIGHT }, 255 },
  { "cover-top", "covered", 500, .cover = { 0, 0, WIDTH, HEIGHT * 7 / 10 },
      90 },
  { "cover-bottom", "covered", 150,
      .cover = { 0, HEIGHT * 3 / 10 + 1, WIDTH, HEIGHT }, 128 },
  { "cover-middle", "covered", 500, .cover = { 63, 47, 642, 482 }, 30 },
  { "cover-most", "covered", 150, .cover = { 0, 52, WIDTH, HEIGHT }, 30 },
  { "cover-all", "covered", 30, .cover = { 0, 0, WIDTH, HEIGHT } },
  { "cover-noisy", "covered", 150, .cover = { 0, 0, WIDTH, HEIGHT }, 25,
      .noise = 20 },
  { "cover-textured", "covered", 500, .cover = { 0, 0, WIDTH * 7 / 10, HEIGHT },
      128, .noise = 127 },
  { "cover-shaded", "covered", 500, .shift_x = WIDTH / 2, .shift_y = HEIGHT / 3,
      .blur = 10 },
  { "blur-2", "defocused", 500, .blur = 2 },
  { "blur-3", "defocused", 500, .blur = 3, .noise = 8 },
  { "blur-4", "defocused", 30, .blur = 4 },
  { "blur-8", "defocused", 150, .blur = 8, .noise = 4 },
  { "blur-16", "defocused", 500, .blur = 16 },
  { "blur-30", "defocused", 150, .blur = 30, .noise = 4 },
};

static const DetTamperSettings defaults = { DET_TAMPER_DEFAULT_SECONDS,
  DET_TAMPER_DEFAULT_LOSS };

/* What the watch gets of a frame. */
typedef struct {
  GArray *keypoints;
  DetThumbnail thumbnail;
} Sight;

/* The clip, the same in changing light, and the frames to attack. */
static Sight plain[FRAMES], relit[FRAMES];
static DetPlane *pictures[FRAMES];
static DetDevice *device;

static Sight
see (const DetPlane *picture)
{
  DetKeypointSettings settings =
      det_tamper_widen (&(DetKeypointSettings){ 26, 4, 1000 });
  g_autoptr (DetFrame) frame = test_picture_load (picture, device);
  Sight sight = { .keypoints = test_picture_find_keypoints (
                      picture, device, &settings) };

  g_assert_true (det_thumbnail_take (&sight.thumbnail, frame, NULL));
  return sight;
}

static void
read_clip (void)
{
  g_autoptr (TestVideo) video = test_video_open ("vtest.avi");

  for (gint i = 0; i < FRAMES; i++) {
    g_autoptr (DetPlane) picture = test_video_read (video);

    g_assert_nonnull (picture);
    for (guint j = 0; j < G_N_ELEMENTS (starts); j++)
      if (i >= starts[j] && i < starts[j] + DUE)
        pictures[i] = test_picture_copy (picture);
    plain[i] = see (picture);
    /* Down to a quarter, and then up until highlights clip. */
    test_picture_multiply (picture, 1 - 0.75 * sin (2 * G_PI * i / FRAMES));
    relit[i] = see (picture);
  }
}

static Sight
attack_frame (const Attack *attack, gint frame)
{
  g_autoptr (DetPlane) picture = test_picture_copy (pictures[frame]);

  if (attack->shift_x || attack->shift_y)
    test_picture_shift (picture, attack->shift_x, attack->shift_y);
  test_picture_fill (picture, attack->cover, attack->cover_gray);
  if (attack->blur)
    test_picture_blur (picture, attack->blur);
  if (attack->noise) {
    DetPlane part = attack->cover.width
        ? det_plane_crop (picture, &attack->cover)
        : *picture;

    test_picture_add_noise (&part, attack->noise, frame);
  }
  return see (picture);
}

/* Returns the kinds of the events in those frames, joined. */
static gchar *
watch (DetTamper *tamper, const Sight *sights, gint n_frames)
{
  GString *kinds = g_string_new (NULL);
  DetEvent event;

  for (gint i = 0; i < n_frames; i++)
    if (det_tamper_update (tamper, sights[i].keypoints, &sights[i].thumbnail,
            FRAME_SECONDS, &defaults, &event))
      g_string_append (kinds, g_quark_to_string (event.kind));
  return g_string_free (kinds, FALSE);
}

#define assert_events(tamper, sights, n_frames, expected) \
  G_STMT_START \
  { \
    g_autofree gchar *kinds = watch (tamper, sights, n_frames); \
    g_assert_cmpstr (kinds, ==, expected); \
  } \
  G_STMT_END

static void
test_no_alarm (gconstpointer sights)
{
  g_autoptr (DetTamper) tamper = det_tamper_new ();

  assert_events (tamper, sights, FRAMES, "");
}

static void
test_attack (gconstpointer data)
{
  const Attack *attack = data;
  g_autoptr (DetTamper) tamper = det_tamper_new ();
  Sight attacked[DUE];

  for (gint i = 0; i < DUE; i++)
    attacked[i] = attack_frame (attack, attack->start + i);

  assert_events (tamper, plain, attack->start, "");
  assert_events (tamper, attacked, DUE, attack->kind);
  /* The wrong view is not learnt, however long it lasts. */
  for (gint i = 0; i < 8; i++)
    assert_events (tamper, attacked, DUE, "");
  assert_events (tamper, plain + attack->start + 9 * DUE, DUE, "restored");
  /* Something that passes in front of the camera is no alarm. */
  assert_events (tamper, attacked, DUE / 2, "");
  assert_events (tamper, plain + attack->start + 11 * DUE, DUE, "");

  for (gint i = 0; i < DUE; i++)
    g_array_unref (attacked[i].keypoints);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  device = test_backend_open ();
  read_clip ();

  g_test_add_data_func ("/tamper/people-walk", plain, test_no_alarm);
  g_test_add_data_func ("/tamper/light-changes", relit, test_no_alarm);
  for (guint i = 0; i < G_N_ELEMENTS (attacks); i++) {
    g_autofree gchar *name = g_strconcat ("/tamper/", attacks[i].name, NULL);

    g_test_add_data_func (name, &attacks[i], test_attack);
  }
  return g_test_run ();
}
