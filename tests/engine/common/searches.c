#include "tests/engine/common/searches.h"

#include "tests/support/pictures.h"

static DetSearch *
search_new (DetDetector *detector)
{
  g_autoptr (GError) error = NULL;
  DetSearch *search = det_search_new (detector, &error);

  g_assert_no_error (error);
  return search;
}

DetSearch *
test_search_new (DetDevice *device, DetWindowModel *model, guint max_in_flight)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (DetDetector) detector =
      det_detector_new (device, &model->parent, max_in_flight, &error);

  g_assert_no_error (error);
  return search_new (detector);
}

DetSearch *
test_search_another (const DetSearch *search)
{
  return search_new (search->detector);
}

void
test_search_submit (DetSearch *search, const DetWindowSettings *settings,
    DetFrame *frame, const GArray *parents)
{
  g_autoptr (GError) error = NULL;
  gboolean submitted =
      det_search_submit (search, &settings->parent, frame, parents, &error);

  g_assert_no_error (error);
  g_assert_true (submitted);
}

GArray *
test_search_collect (DetSearch *search, DetSearchReport *report)
{
  g_autoptr (GError) error = NULL;
  GArray *objects = test_objects_new ();
  gboolean collected = det_search_collect (search, objects, report, &error);

  g_assert_no_error (error);
  g_assert_true (collected);
  return objects;
}

GArray *
test_scan_plan (DetDevice *device, DetWindowModel *model,
    const DetPlane *picture, const DetPlan *plan, DetLook *look, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (DetFrame) frame = test_picture_load (picture, device);
  DetScanner *scanner =
      det_window_kind_of (model)->scanner_new (device, model, &failure);
  GArray *hits = g_array_new (FALSE, FALSE, sizeof (DetHit));

  g_assert_no_error (failure);
  DetScan *scan = scanner->ops->scan_new (scanner, &failure);
  g_assert_no_error (failure);

  *scan = (DetScan){ frame, plan, look };
  g_assert_true (scanner->ops->submit (scanner, scan, NULL));
  scanner->ops->collect (scanner, scan, hits, error);
  scanner->ops->scan_free (scanner, scan);
  scanner->ops->free (scanner);
  return hits;
}

GArray *
test_objects_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (DetObject));
}

void
test_objects_add (GArray *objects, gint id, DetBox box)
{
  g_array_append_vals (objects, &(DetObject){ .id = id, .box = box }, 1);
}

void
test_objects_assert_equal (
    const GArray *found, const GArray *expected, gdouble score_error)
{
  g_assert_cmpuint (found->len, ==, expected->len);
  for (guint i = 0; i < found->len; i++) {
    const DetObject *a = &g_array_index (found, DetObject, i);
    const DetObject *b = &g_array_index (expected, DetObject, i);

    g_assert_cmpmem (&a->box, sizeof a->box, &b->box, sizeof b->box);
    g_assert_cmpint (a->parent, ==, b->parent);
    g_assert_cmpuint (a->neighbors, ==, b->neighbors);
    g_assert_cmpfloat (ABS (a->score - b->score), <=, score_error);
  }
}
