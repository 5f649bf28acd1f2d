#include "engine/detect/detector.h"

#include "engine/base/box.h"

GArray *
det_model_list_labels (const DetModel *model, const DetSettings *settings)
{
  GArray *labels = g_array_new (FALSE, FALSE, sizeof (GQuark));

  if (settings->label)
    return g_array_append_val (labels, settings->label);
  for (gchar **name = model->labels; *name; name++)
    g_array_append_vals (labels, &(GQuark){ g_quark_from_string (*name) }, 1);
  return labels;
}

DetDetector *
det_detector_new (
    DetDevice *device, DetModel *model, guint max_in_flight, GError **error)
{
  return model->kind->detector_new (device, model, max_in_flight, error);
}

gpointer
det_detector_alloc (
    gsize size, const DetDetectorOps *ops, DetDevice *device, DetModel *model)
{
  DetDetector *self = g_atomic_rc_box_alloc0 (size);

  *self = (DetDetector){ ops, det_device_ref (device), det_model_ref (model) };
  return self;
}

static void
clear_detector (gpointer data)
{
  DetDetector *self = data;

  self->ops->clear (self);
  det_model_unref (self->model);
  det_device_unref (self->device);
}

void
det_detector_unref (DetDetector *self)
{
  g_atomic_rc_box_release_full (self, clear_detector);
}

void
det_detector_reset (DetDetector *self)
{
  self->ops->reset (self);
}

void
det_detector_settle (DetDetector *self)
{
  self->ops->settle (self);
}

DetSearch *
det_search_new (DetDetector *detector, GError **error)
{
  DetSearch *search = detector->ops->search_new (detector, error);

  if (search) {
    search->detector = g_atomic_rc_box_acquire (detector);
    search->areas = g_array_new (FALSE, FALSE, sizeof (DetBox));
    search->parents = g_array_new (FALSE, FALSE, sizeof (gint));
  }
  return search;
}

void
det_search_free (DetSearch *search)
{
  g_autoptr (DetDetector) detector = search->detector;

  g_array_unref (search->areas);
  g_array_unref (search->parents);
  detector->ops->search_free (search);
}

static void
add_area (DetSearch *search, DetBox box, gint parent)
{
  if (det_box_clip (
          &box, &(DetBox){ 0, 0, search->size.width, search->size.height })) {
    g_array_append_val (search->areas, box);
    g_array_append_val (search->parents, parent);
  }
}

gboolean
det_search_submit (DetSearch *search, const DetSettings *settings,
    DetFrame *frame, const GArray *parents, GError **error)
{
  DetSize size = { frame->gray.width, frame->gray.height };

  search->settings = settings;
  search->frame = frame;
  search->size = size;
  g_array_set_size (search->areas, 0);
  g_array_set_size (search->parents, 0);
  if (!parents)
    add_area (search, (DetBox){ 0, 0, size.width, size.height }, DET_NONE);
  for (guint i = 0; parents && i < parents->len; i++) {
    const DetObject *parent = &g_array_index (parents, DetObject, i);

    add_area (search, parent->box, parent->id);
  }
  return search->detector->ops->submit (search, error);
}

static gboolean
is_masked_out (const DetSearch *search, const DetBox *box)
{
  return search->settings->mask &&
      !det_mask_contains (search->settings->mask,
          (DetPoint){ (box->x + box->width / 2.0) / search->size.width,
              (box->y + box->height / 2.0) / search->size.height });
}

gboolean
det_search_collect (
    DetSearch *search, GArray *objects, DetSearchReport *report, GError **error)
{
  DetSearchReport unwanted;
  guint kept = 0;
  gboolean ok = search->detector->ops->collect (search,
      g_array_set_size (objects, 0), report ? report : &unwanted, error);

  for (guint i = 0; i < objects->len; i++) {
    DetObject object = g_array_index (objects, DetObject, i);

    if (search->settings->label)
      object.label = search->settings->label;
    if (!is_masked_out (search, &object.box))
      g_array_index (objects, DetObject, kept++) = object;
  }
  g_array_set_size (objects, kept);
  return ok;
}
