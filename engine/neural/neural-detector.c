/* Has a back end run the network's passes, and makes objects of what survives
 * suppression. */

#include "engine/base/arrays.h"
#include "engine/base/box.h"
#include "engine/device/watcher.h"
#include "engine/neural/neural-model.h"
#include "engine/neural/passes.h"
#include "engine/neural/suppressor.h"

/* Pixels a side. The motion gate sees a change in the mean of such a cell. */
#define GATE_CELL 8
/* In pixels. Sums of coordinates up to this fit in an integer. */
#define FARTHEST 0x1p28f

typedef struct {
  DetDetector parent;
  DetNetwork *network;
  DetRunner *runner;

  /* Of the thread that submits. */
  DetPassPlanner *planner;
  DetWatcher *watcher; /* from the first gated frame on */
  /* What the last passes ran with, for the motion gate. */
  DetSize gated_size;
  GArray *gated_areas;
  DetSelection gated_selection;
  gint gated_input_size;
  gint gate_is_stale; /* atomic */
  gint was_still; /* atomic: in the frame that was last collected */

  /* Of the thread that collects. */
  GArray *candidates; /* DetCandidate: of the last passes, in frame pixels */
  GArray *found; /* the same, of the passes that are being collected */
  DetSuppressor *suppressor;
} NeuralDetector;

typedef struct {
  DetSearch parent;
  DetPassList list;
  DetInference *inference;
  DetLook *look;
  DetWatchedGrid grid; /* one tile, which is the whole frame */
  DetCellSpan spans[2];
  gboolean is_inferring;
  gboolean in_flight;
} NeuralSearch;

static const DetNeuralSettings *
settings_of (const DetSearch *search)
{
  return (const DetNeuralSettings *) search->settings;
}

static void
reset (DetDetector *detector)
{
  g_atomic_int_set (&((NeuralDetector *) detector)->gate_is_stale, TRUE);
}

static DetSelection
selection_of (const NeuralDetector *self, const DetNeuralSettings *settings)
{
  DetSelection selection = { .min_confidence =
                                 settings->parent.min_confidence };

  for (gint i = 0; i < self->network->heads.n_classes; i++)
    selection.classes[i / 32] |= (guint32) (settings->labels[i] != 0) << i % 32;
  return selection;
}

static gboolean
submit_look (
    NeuralDetector *self, NeuralSearch *own, gboolean afresh, GError **error)
{
  DetDevice *device = self->parent.device;

  if (!self->watcher)
    self->watcher = device->ops->watcher_new (device, error);
  if (!self->watcher)
    return FALSE;
  if (!own->look)
    own->look = self->watcher->ops->look_new (self->watcher, error);
  if (!own->look)
    return FALSE;

  *own->look = (DetLook){
    .frame = own->parent.frame,
    .cell = GATE_CELL,
    .afresh = afresh,
    .grids = &own->grid,
    .spans = own->spans,
    .n_grids = 1,
    .n_spans = G_N_ELEMENTS (own->spans),
    .n_tiles = 1,
  };
  own->grid = (DetWatchedGrid){
    .previous_tile = afresh ? DET_NEW_GRID : 0,
    .tiles = { 1, 1 },
    .windows = { 1, 1 },
    .all_windows = { 1, 1 },
    .enough = 1,
  };
  own->spans[0].end = det_look_cells (own->look).width;
  own->spans[1].end = det_look_cells (own->look).height;
  return self->watcher->ops->submit (self->watcher, own->look, error);
}

/* A network sees far beyond an object, so any change means a whole new look. */
static gboolean
apply_gate (NeuralDetector *self, NeuralSearch *own, GError **error)
{
  const DetSearch *search = &own->parent;
  const DetSelection *selection = &own->inference->selection;
  gboolean afresh =
      g_atomic_int_compare_and_exchange (&self->gate_is_stale, TRUE, FALSE) ||
      !det_size_equal (search->size, self->gated_size) ||
      !det_array_equal (self->gated_areas, search->areas) ||
      self->gated_input_size != settings_of (search)->input_size ||
      self->gated_selection.min_confidence != selection->min_confidence ||
      memcmp (self->gated_selection.classes, selection->classes,
          sizeof selection->classes) != 0;

  if (afresh) {
    self->gated_size = search->size;
    det_array_assign (self->gated_areas, search->areas);
    self->gated_input_size = settings_of (search)->input_size;
    self->gated_selection = *selection;
  }
  if (!submit_look (self, own, afresh, error))
    return FALSE;

  /* Waiting for the answer pays only if it is likely to be that nothing moves.
   */
  if (afresh || (!own->look->due && !g_atomic_int_get (&self->was_still)))
    return TRUE;
  if (!self->watcher->ops->collect (self->watcher, own->look, error))
    return FALSE;
  own->is_inferring &= own->look->n_due > 0;
  return TRUE;
}

static gboolean
start_passes (NeuralDetector *self, NeuralSearch *own, GError **error)
{
  const DetSearch *search = &own->parent;

  if (!det_pass_planner_run (self->planner, &search->frame->color,
          search->areas, settings_of (search)->input_size, &own->list, error))
    return FALSE;
  *own->inference =
      (DetInference){ search->frame, (const DetPass *) own->list.passes->data,
        own->list.passes->len, selection_of (self, settings_of (search)) };

  own->is_inferring = own->list.passes->len > 0;
  if (!search->settings->motion_gate)
    reset (&self->parent);
  else if (!apply_gate (self, own, error))
    return FALSE;
  return !own->is_inferring ||
      self->runner->ops->submit (self->runner, own->inference, error);
}

static gboolean
submit (DetSearch *search, GError **error)
{
  NeuralSearch *own = (NeuralSearch *) search;

  own->in_flight =
      start_passes ((NeuralDetector *) search->detector, own, error);
  if (!own->in_flight)
    reset (search->detector);
  return own->in_flight;
}

static gfloat
to_frame (gfloat position, gint start, gint length, gint scaled)
{
  return start + position * length / scaled;
}

/* Returns FALSE for one that is not this pass's to report, or is no box. */
static gboolean
move_to_frame (
    DetCandidate *box, const DetInput *input, const DetPassPurpose *purpose)
{
  const DetBox *area = &input->source;
  gfloat *const corners[] = { &box->left, &box->top, &box->right,
    &box->bottom };

  for (gint i = 0; i < 4 + 2 * DET_MAX_LANDMARKS; i++) {
    gfloat *value = i < 4 ? corners[i] : &box->landmarks[i / 2 - 2][i % 2];

    *value = i % 2
        ? to_frame (*value, area->y, area->height, input->scaled.height)
        : to_frame (*value, area->x, area->width, input->scaled.width);
    if (!(fabsf (*value) < FARTHEST))
      return FALSE;
  }

  gfloat side = MAX (box->right - box->left, box->bottom - box->top);
  return side >= purpose->min_side && side <= purpose->max_side;
}

static guint
area_of_candidate (const GArray *purposes, const DetCandidate *candidate)
{
  return g_array_index (purposes, DetPassPurpose, candidate->pass).area;
}

/* By area, then the most confident first; the same whatever order they came in.
 */
static gint
compare_candidates (
    gconstpointer first, gconstpointer second, gpointer purposes)
{
  const DetCandidate *a = first, *b = second;
  gint areas = (gint) area_of_candidate (purposes, a) -
      (gint) area_of_candidate (purposes, b);

  if (areas != 0)
    return areas;
  if (a->confidence != b->confidence)
    return a->confidence > b->confidence ? -1 : 1;
  return a->pass != b->pass ? a->pass - b->pass : a->place - b->place;
}

static gboolean
gather_candidates (
    NeuralDetector *self, NeuralSearch *own, GArray *found, GError **error)
{
  const DetPassList *list = &own->list;
  guint kept = 0;

  if (!self->runner->ops->collect (self->runner, own->inference, found, error))
    return FALSE;

  DetCandidate *all = (DetCandidate *) found->data;
  for (guint i = 0; i < found->len; i++)
    if (move_to_frame (&all[i],
            &g_array_index (list->passes, DetPass, all[i].pass).input,
            &g_array_index (list->purposes, DetPassPurpose, all[i].pass)))
      all[kept++] = all[i];
  g_array_sort_with_data (
      g_array_set_size (found, kept), compare_candidates, list->purposes);
  return TRUE;
}

static DetObject
make_object (const NeuralDetector *self, const DetSearch *search,
    const DetCandidate *box, guint count)
{
  gint x = det_round (box->left), y = det_round (box->top);
  DetObject object = {
    .label = settings_of (search)->labels[box->class_index],
    .box = { x, y, det_round (box->right) - x, det_round (box->bottom) - y },
    .confidence = box->confidence,
    .score = box->confidence,
    .neighbors = count,
    .track = DET_NONE,
    .neural = TRUE,
  };

  if (self->network->heads.heads[0].landmarks.tensor != DET_NO_TENSOR)
    object.n_landmarks = DET_MAX_LANDMARKS;
  for (guint i = 0; i < object.n_landmarks; i++)
    object.landmarks[i] =
        (DetPoint){ box->landmarks[i][0], box->landmarks[i][1] };
  return object;
}

static void
add_objects (NeuralDetector *self, const DetSearch *search, guint area,
    const DetCandidate *candidates, guint count, GArray *objects)
{
  const DetNeuralSettings *settings = settings_of (search);
  const DetBox *bounds = &g_array_index (search->areas, DetBox, area);
  const GArray *survivors = det_suppressor_run (self->suppressor, candidates,
      count, settings->parent.label ? NULL : settings->labels, bounds,
      settings->max_overlap);

  for (guint i = 0; i < survivors->len; i++) {
    DetSurvivor survivor = g_array_index (survivors, DetSurvivor, i);
    DetObject object = make_object (
        self, search, &candidates[survivor.candidate], survivor.count);

    object.parent = g_array_index (search->parents, gint, area);
    if (det_box_clip (&object.box, bounds) &&
        det_settings_allow_size (
            search->settings, (DetSize){ object.box.width, object.box.height }))
      g_array_append_val (objects, object);
  }
}

static guint64
count_places (const DetNetwork *network, const GArray *passes)
{
  guint64 places = 0;

  for (guint i = 0; i < passes->len; i++) {
    for (gint j = 0; j < network->heads.n_heads; j++) {
      const DetHead *head = &network->heads.heads[j];
      const DetTensor *cells = &g_array_index (passes, DetPass, i)
                                    .program->tensors[head->box.tensor];

      places += (guint64) cells->width * cells->height * head->n_anchors;
    }
  }
  return places;
}

/* It @repeats the last ones if nothing has changed. */
static gboolean
update_candidates (
    NeuralDetector *self, NeuralSearch *own, gboolean *repeats, GError **error)
{
  DetFrame *frame = own->parent.frame;
  GArray *found = g_array_set_size (self->found, 0);

  if (own->is_inferring ? !gather_candidates (self, own, found, error)
                        : !frame->ops->wait (frame, error))
    return FALSE;
  if (own->parent.settings->motion_gate) {
    if (!self->watcher->ops->collect (self->watcher, own->look, error))
      return FALSE;
    *repeats = own->look->n_due == 0;
  }
  g_atomic_int_set (&self->was_still, *repeats);
  if (!*repeats) {
    self->found = self->candidates;
    self->candidates = found;
  }
  return TRUE;
}

static gboolean
collect (
    DetSearch *search, GArray *objects, DetSearchReport *report, GError **error)
{
  NeuralDetector *self = (NeuralDetector *) search->detector;
  NeuralSearch *own = (NeuralSearch *) search;

  gboolean repeats = FALSE;

  own->in_flight = FALSE;
  *report = (DetSearchReport){ 0 };
  if (!update_candidates (self, own, &repeats, error)) {
    g_array_set_size (self->candidates, 0);
    reset (&self->parent);
    return FALSE;
  }

  const DetCandidate *all = (const DetCandidate *) self->candidates->data;
  for (guint first = 0, end = 0; first < self->candidates->len; first = end) {
    guint area = area_of_candidate (own->list.purposes, &all[first]);

    while (end < self->candidates->len &&
        area_of_candidate (own->list.purposes, &all[end]) == area)
      end++;
    add_objects (self, search, area, all + first, end - first, objects);
  }
  report->windows =
      repeats ? 0 : count_places (self->network, own->list.passes);
  report->hits = self->candidates->len;
  return TRUE;
}

static DetSearch *
search_new (DetDetector *detector, GError **error)
{
  DetRunner *runner = ((NeuralDetector *) detector)->runner;
  DetInference *inference = runner->ops->inference_new (runner, error);

  if (!inference)
    return NULL;

  NeuralSearch *search = g_new0 (NeuralSearch, 1);
  det_pass_list_init (&search->list);
  search->inference = inference;
  return &search->parent;
}

static void
search_free (DetSearch *search)
{
  NeuralDetector *self = (NeuralDetector *) search->detector;
  NeuralSearch *own = (NeuralSearch *) search;

  if (own->in_flight)
    reset (search->detector);
  self->runner->ops->inference_free (self->runner, own->inference);
  if (own->look)
    self->watcher->ops->look_free (self->watcher, own->look);
  det_pass_list_clear (&own->list);
  g_free (own);
}

static void
clear (DetDetector *detector)
{
  NeuralDetector *self = (NeuralDetector *) detector;

  self->runner->ops->free (self->runner);
  det_pass_planner_free (self->planner);
  if (self->watcher)
    self->watcher->ops->free (self->watcher);
  g_array_unref (self->gated_areas);
  g_array_unref (self->candidates);
  g_array_unref (self->found);
  det_suppressor_free (self->suppressor);
}

DetDetector *
det_neural_detector_new (
    DetDevice *device, DetModel *model, guint max_in_flight, GError **error)
{
  static const DetDetectorOps ops = { search_new, submit, collect, search_free,
    reset, NULL, clear };
  DetNetwork *network = det_network_of (model);
  DetRunner *runner = device->ops->runner_new (device, network, error);

  if (!runner)
    return NULL;

  NeuralDetector *self = det_detector_alloc (sizeof *self, &ops, device, model);
  self->network = network;
  self->runner = runner;
  self->planner = det_pass_planner_new (network);
  self->gated_areas = g_array_new (FALSE, FALSE, sizeof (DetBox));
  self->candidates = g_array_new (FALSE, FALSE, sizeof (DetCandidate));
  self->found = g_array_new (FALSE, FALSE, sizeof (DetCandidate));
  self->suppressor = det_suppressor_new ();
  return &self->parent;
}
