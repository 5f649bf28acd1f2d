#include "engine/neural/passes.h"

#include "engine/base/box.h"
#include "engine/base/log.h"

/* The longer side, for a YOLO file that leaves its size open. */
#define USUAL_YOLO_SIDE 640
#define YOLO_PADDING 114

/* YuNet sees a frame at its own size, up to this. */
#define MAX_FACE_INPUT_SIDE 4096
/* It loses faces that are larger than this in its input, or boxes parts of
 * them. So it leaves those to passes at ever smaller sizes, until a face that
 * fills the area is not. */
#define LARGEST_FACE 320
#define FACE_PASS_RATIO 4
/* A reduced pass leaves faces below this, in its own pixels, to the finer one.
 */
#define SMALLEST_REDUCED_FACE 24

#define MAX_KEPT_PROGRAMS 256

struct DetPassPlanner {
  DetNetwork *network;
  GHashTable *programs; /* by their size */
};

DetPassPlanner *
det_pass_planner_new (DetNetwork *network)
{
  DetPassPlanner *self = g_new (DetPassPlanner, 1);

  self->network = network;
  self->programs = g_hash_table_new_full (
      NULL, NULL, NULL, (GDestroyNotify) det_program_unref);
  return self;
}

void
det_pass_planner_free (DetPassPlanner *self)
{
  g_hash_table_unref (self->programs);
  g_free (self);
}

static void
clear_pass (gpointer pass)
{
  det_program_unref (((DetPass *) pass)->program);
}

void
det_pass_list_init (DetPassList *list)
{
  list->passes = g_array_new (FALSE, FALSE, sizeof (DetPass));
  list->purposes = g_array_new (FALSE, FALSE, sizeof (DetPassPurpose));
  g_array_set_clear_func (list->passes, clear_pass);
}

void
det_pass_list_clear (DetPassList *list)
{
  g_array_unref (list->passes);
  g_array_unref (list->purposes);
}

static DetProgram *
find_program (DetPassPlanner *self, DetSize size, GError **error)
{
  gpointer key = GINT_TO_POINTER (size.width << 16 | size.height);
  DetProgram *program = g_hash_table_lookup (self->programs, key);

  if (program || !(program = det_program_new (self->network, size, error)))
    return program;
  DET_DEBUG (DET_LOG_ENGINE,
      "plan for an input of %dx%d: %u steps in %" G_GSIZE_FORMAT " values",
      size.width, size.height, self->network->n_steps, program->arena_values);
  if (g_hash_table_size (self->programs) >= MAX_KEPT_PROGRAMS)
    g_hash_table_remove_all (self->programs);
  g_hash_table_insert (self->programs, key, program);
  return program;
}

/* Parents' boxes come in every size, and each size of input has its own plan
 * and memory. With @coarse, there are only two sides to each doubling. */
static gint
padded_side (gint side, gint multiple, gboolean coarse)
{
  gint units = det_divide_up (side, multiple);
  gint step = coarse && units > 4 ? 1 << (g_bit_storage (units - 1) - 2) : 1;

  return det_divide_up (units, step) * step * multiple;
}

static gboolean
add_pass (DetPassPlanner *self, const DetPicture *picture, const DetBox *area,
    gdouble scale, DetPassList *list, GError **error)
{
  gint multiple = self->network->size_multiple;
  gboolean coarse =
      area->width < picture->width || area->height < picture->height;
  DetSize scaled = { MAX (det_round (area->width * scale), 1),
    MAX (det_round (area->height * scale), 1) };
  gint longer = MAX (scaled.width, scaled.height);
  gboolean for_faces = self->network->heads.family == DET_FAMILY_YUNET;
  DetPass pass = {
    .input = { .source = *area,
        .scaled = scaled,
        /* YOLO's longer side is the same for all areas already. */
        .size = { padded_side (scaled.width, multiple,
                      coarse && (for_faces || scaled.width < longer)),
            padded_side (scaled.height, multiple,
                coarse && (for_faces || scaled.height < longer)) },
        .padding = for_faces ? 0 : YOLO_PADDING },
    .is_crop = coarse
  };

  if (list->passes->len == DET_MAX_PASSES) {
    g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
        "one frame needs more than the limit of %d passes of the network: "
        "search within fewer objects",
        DET_MAX_PASSES);
    return FALSE;
  }
  if (!(pass.program = find_program (self, pass.input.size, error)))
    return FALSE;
  det_program_ref (pass.program);
  det_input_prepare (&pass.input, &picture->format);
  g_array_append_val (list->passes, pass);
  return TRUE;
}

static gdouble
first_scale (const DetNetwork *network, const DetBox *area, gint input_size)
{
  gdouble longer = MAX (area->width, area->height);
  DetSize declared = network->declared_size;

  if (input_size > 0)
    return input_size / longer;
  if (network->heads.family == DET_FAMILY_YUNET)
    return MIN (MAX_FACE_INPUT_SIDE / longer, 1);
  if (declared.width == 0 || declared.height == 0)
    return USUAL_YOLO_SIDE / longer;
  return MIN ((gdouble) declared.width / area->width,
      (gdouble) declared.height / area->height);
}

gboolean
det_pass_planner_run (DetPassPlanner *self, const DetPicture *picture,
    const GArray *areas, gint input_size, DetPassList *list, GError **error)
{
  g_array_set_size (list->passes, 0);
  g_array_set_size (list->purposes, 0);
  for (guint i = 0; i < areas->len; i++) {
    const DetBox *area = &g_array_index (areas, DetBox, i);
    gdouble scale = first_scale (self->network, area, input_size);
    DetPassPurpose purpose = { .area = i };

    for (;;) {
      gboolean is_last = self->network->heads.family != DET_FAMILY_YUNET ||
          MIN (area->width, area->height) * scale <= LARGEST_FACE;

      if (!add_pass (self, picture, area, scale, list, error))
        return FALSE;
      purpose.max_side = is_last ? INFINITY : LARGEST_FACE / scale;
      g_array_append_val (list->purposes, purpose);
      if (is_last)
        break;
      scale /= FACE_PASS_RATIO;
      purpose.min_side = SMALLEST_REDUCED_FACE / scale;
    }
  }
  return TRUE;
}
