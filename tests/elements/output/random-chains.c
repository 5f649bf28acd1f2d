/* Random chains of stock elements and further detectors stand between a
 * detector and the overlay, and no target is ever visible.
 *
 * DETECT_TEST_CHAINS sets how many are tried, and DETECT_TEST_SEED the first.
 */

#include "tests/elements/output/trial.h"

#define DEFAULT_CHAINS 40
#define MAX_LINKS 6

typedef struct {
  GRand *random;
  GString *line;
  gboolean skips_frames;
  gboolean keeps_boxes; /* so that no frame may be hidden whole */
} Chain;

#define CHOOSE(chain, ...) \
  choose (chain, (const gchar *const[]){ __VA_ARGS__ }, \
      G_N_ELEMENTS (((const gchar *const[]){ __VA_ARGS__ })))

static gint
between (Chain *chain, gint least, gint most)
{
  return g_rand_int_range (chain->random, least, most + 1);
}

static const gchar *
choose (Chain *chain, const gchar *const *texts, gint n_texts)
{
  return texts[between (chain, 0, n_texts - 1)];
}

/* Four sides, such as "left=4 ...", of which some are 0. */
static const gchar *
make_sides (Chain *chain, gint least, gint most)
{
  gint sides[4];

  for (gint i = 0; i < 4; i++)
    sides[i] = between (chain, 0, 1) ? between (chain, least, most) : 0;
  return text_printf ("left=%d right=%d top=%d bottom=%d", sides[0], sides[1],
      sides[2], sides[3]);
}

static const gchar *
make_scaler (Chain *chain)
{
  /* A target that shrinks to a pixel or two is no change between scans. */
  gint least = chain->skips_frames ? 120 : 64;
  gint width = between (chain, least, 3 * least);
  gint height = between (chain, least, 3 * least);
  const gchar *scaler = CHOOSE (chain, "videoscale", "videoscale method=0",
      "videoscale add-borders=false", "videoconvertscale");

  return text_printf ("%s ! video/x-raw,width=%d,height=%d%s", scaler, width,
      height,
      CHOOSE (chain, "", ",pixel-aspect-ratio=1/1", ",pixel-aspect-ratio=1/1",
          ",pixel-aspect-ratio=4/3"));
}

/* It finds nothing, or whatever it can under another label. */
static const gchar *
make_other_detector (Chain *chain)
{
  Detector kind = between (chain, 0, N_WINDOW_DETECTORS - 1);

  return square_detector (kind,
      CHOOSE (chain, "label=other", "label=other min-confidence=1",
          "label=part within=square", "mask=\"0,0;0.3,0;0.3,1;0,1\""));
}

static const gchar *
make_harmless_link (Chain *chain)
{
  switch (between (chain, 0, 4)) {
    case 0:
    case 1:
      return make_scaler (chain);
    case 2:
      return make_other_detector (chain);
    case 3:
      return text_printf ("videoconvert ! video/x-raw,format=%s",
          CHOOSE (chain, "I420", "NV12", "Y444", "YUY2", "BGRx", "RGB"));
    default:
      return CHOOSE (chain, "queue", "tee", "identity", "detecttrack",
          "detecttrack min-hits=1", "detecttrack drop-untracked=true",
          "videobalance hue=0.1", "gamma gamma=1.05", "cudapyramid backend=cpu",
          "videorate ! video/x-raw,framerate=50/1", "jpegenc ! jpegdec");
  }
}

/* The other picture has a bright ball that nobody searches. */
static const gchar *
make_compositor (Chain *chain)
{
  const gchar *name = text_printf ("mix%d", (gint) chain->line->len);
  gint x = between (chain, -20, 40), y = between (chain, -20, 40);
  const gchar *mixer = text_printf (
      "compositor name=%s background=black sink_0::xpos=%d sink_0::ypos=%d %s",
      name, x, y, CHOOSE (chain, "", "sink_0::width=200"));

  if (between (chain, 0, 1))
    return mixer;
  return text_printf ("%s videotestsrc pattern=ball num-buffers=%d ! "
                      "video/x-raw,format=I420,width=64,height=64,"
                      "framerate=25/1 ! %s. %s.",
      mixer, TRIAL_FRAMES, name, name);
}

static const gchar *
make_harmful_link (Chain *chain)
{
  chain->keeps_boxes = FALSE;
  switch (between (chain, 0, 6)) {
    case 0:
      return text_printf ("videocrop %s", make_sides (chain, 1, 12));
    case 1:
      return text_printf ("videobox %s", make_sides (chain, -12, 12));
    case 2:
      return text_printf ("aspectratiocrop aspect-ratio=%s",
          CHOOSE (chain, "1/1", "16/9", "3/4"));
    case 3:
      return text_printf ("videoflip video-direction=%s",
          CHOOSE (
              chain, "90r", "180", "90l", "horiz", "vert", "ul-lr", "ur-ll"));
    case 4:
      return text_printf ("taginject tags=image-orientation=%s ! "
                          "videoflip video-direction=auto",
          CHOOSE (chain, "rotate-180", "rotate-90", "flip-rotate-0"));
    case 5:
      return make_compositor (chain);
    default:
      return CHOOSE (chain, "deinterlace mode=interlaced", "videomedian",
          "vertigotv", "quarktv", "rtpvrawpay ! rtpvrawdepay",
          "videorate ! video/x-raw,framerate=10/1");
  }
}

static void
make_chain (Chain *chain)
{
  gboolean is_harmless = between (chain, 0, 2) == 0;
  Detector kind = between (chain, 0, N_DETECTORS - 1);

  chain->keeps_boxes = TRUE;
  chain->skips_frames = between (chain, 0, 4) == 0;
  g_string_append (chain->line,
      square_detector (kind, chain->skips_frames ? "detect-interval=3" : ""));
  for (gint n = between (chain, 1, MAX_LINKS); n > 0; n--)
    g_string_append_printf (chain->line, " ! videoconvert ! %s",
        is_harmless || between (chain, 0, 2) ? make_harmless_link (chain)
                                             : make_harmful_link (chain));
  g_string_append_printf (chain->line,
      " ! videoconvert ! video/x-raw,format=I420 ! overlay mode=fill margin=0 "
      "hold-seconds=0 %s",
      CHOOSE (chain, "", "", "labels=square", "labels=square",
          "lead-seconds=0.12"));
}

static guint
number_from (const gchar *variable, guint usual)
{
  const gchar *text = g_getenv (variable);

  return text ? g_ascii_strtoull (text, NULL, 10) : usual;
}

GST_START_TEST (no_target_is_ever_visible)
{
  guint n_chains = number_from ("DETECT_TEST_CHAINS", DEFAULT_CHAINS);
  guint first = number_from ("DETECT_TEST_SEED", 0), n_played = 0, n_open = 0;

  for (guint seed = first; seed < first + n_chains; seed++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (GString) line = g_string_new (NULL);
    Chain chain = { .random = random, .line = line };

    make_chain (&chain);

    Trial trial = { .seed = seed, .is_steady = chain.skips_frames };

    GST_INFO ("seed %u: %s", seed, line->str);
    trial_run (&trial, line->str);
    fail_if (strchr (trial.frames, '!') ||
            (chain.keeps_boxes && trial.warning &&
                strstr (trial.warning, "whole frames")),
        "seed %u gives %s: %s", seed, trial.frames, line->str);
    /* Some stock elements do not agree on their caps. */
    n_played += !trial.error && *trial.frames;
    n_open += strchr (trial.frames, '#') != NULL;
  }
  g_print ("%u of %u chains played, and %u left part of the picture clear\n",
      n_played, n_chains, n_open);
  ck_assert_uint_ge (n_played, n_chains * 8 / 10);
  ck_assert_uint_ge (n_open, n_chains / 3);
}
GST_END_TEST;

static void
add_tests (TCase *tests)
{
  tcase_add_test (tests, no_target_is_ever_visible);
}

SUITE_MAIN (add_tests)
