/* The first line is what to include, and the rest what to exclude. */

#include "engine/cascade/cascade-model.h"
#include "engine/window/masking.h"
#include "engine/window/plan.h"

int LLVMFuzzerTestOneInput (const guint8 *data, gsize size);

static void
select_windows (DetMask *mask)
{
  DetWindowModel model = { .parent.kind = DET_MODEL_CASCADE,
    .window = { 24, 24 } };
  DetWindowSettings settings = det_window_settings_for_model (&model);
  DetSize frame = { 160, 120 };
  g_autoptr (GArray) areas = g_array_new (FALSE, FALSE, sizeof (DetBox));
  g_autoptr (GArray) patches = g_array_new (FALSE, FALSE, sizeof (DetPatch));
  g_autoptr (DetCover) cover = det_cover_new (model.window, det_patch_pixels);
  DetPlan plan;

  settings.scale_factor = 2;
  settings.parent.mask = mask;
  g_array_append_vals (areas, &(DetBox){ 0, 0, frame.width, frame.height }, 1);
  det_plan_init (&plan);
  det_plan_build (&plan, &model, &settings, frame, areas, NULL);
  det_mask_select (&settings, &plan, model.window, frame, cover, patches);
  if (det_mask_contains (mask, (DetPoint){ 0.4, 0.6 }))
    g_assert_cmpuint (patches->len, >, 0);
  det_plan_clear (&plan);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autofree gchar *text = g_strndup ((const gchar *) data, size);
  g_auto (GStrv) lines = g_strsplit (text ? text : "", "\n", 2);
  g_autoptr (GError) error = NULL;
  g_autoptr (DetMask) mask =
      det_mask_parse (lines[0], lines[0] ? lines[1] : NULL, &error);

  if (mask)
    select_windows (mask);
  else
    g_assert_true (g_utf8_validate (error->message, -1, NULL));
  return 0;
}
