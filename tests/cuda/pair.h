/* One model on the CPU and on the GPU, which must find the same. */

#pragma once

#include "tests/engine/common/searches.h"

#define CLIP_WIDTH 1920
#define CLIP_HEIGHT 1080
/* What the detectors are tuned for. */
#define PAIR_IN_FLIGHT 3

typedef struct {
  DetWindowModel *model;
  DetSearch *searches[2]; /* the CPU's first, as for frames */
  DetFrame *frames[2];
  GArray *objects[2];
  guint64 n_windows; /* that were last scanned */
} Pair;

Pair *pair_new (const DetModelKind *kind, const gchar *model);
void pair_free (Pair *pair);

/* Waits until the GPU runs the code that is generated for the model. */
void pair_settle (Pair *pair);

/* Asserts that both find the same objects, and returns their number. */
guint pair_compare (Pair *pair, const DetWindowSettings *settings,
    const DetPicture *picture, const GArray *parents);

/* The same for a random crop with random settings, sometimes with parents, a
 * mask or enlargement. */
guint pair_compare_at_random (
    Pair *pair, DetWindowSettings settings, GRand *rand);

/* Where with-data has put its clips and models. */
const gchar *clip_folder (void);

/* The frames of the street clip, and then of the faces clip. */
guint clip_frame_count (void);
DetPicture clip_frame (guint index);

/* Adds @test, with the path as its data, for each file in @folder whose name
 * matches @regex. If there is none, adds a case that fails. */
void add_test_for_files (const gchar *name, const gchar *folder,
    const gchar *regex, GTestDataFunc test);

/* The same as "/users", for the folder DETECT_TEST_MODELS. If that is not set,
 * the case ends the program as skipped, so add these last. */
void add_test_for_users_models (const gchar *regex, GTestDataFunc test);

/* g_test_run(), which also fails if the options selected no comparison. */
int run_comparisons (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Pair, pair_free)
