#include "engine/detect/changes.h"

#include <stdlib.h>
#include <string.h>

#include "engine/base/box.h"
#include "engine/base/integral.h"

/* In gray values. */
#define LEAST_CHANGE 12

void
det_changes_init (DetChanges *self)
{
  *self = (DetChanges){ .sums = g_array_new (FALSE, FALSE, sizeof (gint)),
    .means = g_byte_array_new (),
    .reference = g_byte_array_new () };
}

void
det_changes_clear (DetChanges *self)
{
  g_array_unref (self->sums);
  g_byte_array_unref (self->means);
  g_byte_array_unref (self->reference);
}

void
det_changes_restart (DetChanges *self, DetSize frame, gint cell)
{
  self->frame = frame;
  self->cell = cell;
  self->grid = (DetSize){ det_divide_up (frame.width, cell),
    det_divide_up (frame.height, cell) };
  self->has_reference = FALSE;
  g_byte_array_set_size (self->means, self->grid.width * self->grid.height);
  g_byte_array_set_size (self->reference, self->means->len);
}

/* Replaces each mean with whether it has changed. */
static void
mark_changes (guint8 *restrict means, guint8 *restrict reference, guint count)
{
  for (guint i = 0; i < count; i++) {
    gboolean changed = abs (means[i] - reference[i]) >= LEAST_CHANGE;

    reference[i] = changed ? means[i] : reference[i];
    means[i] = (guint8) changed;
  }
}

gboolean
det_changes_update (DetChanges *self, DetFrame *frame, GError **error)
{
  guint8 *means = self->means->data;
  DetPlane plane = { means, self->grid.width, self->grid.width,
    self->grid.height };

  if (!frame->ops->cell_means (frame, self->cell, &plane, error))
    return FALSE;
  if (!self->has_reference)
    memcpy (self->reference->data, means, self->means->len);
  self->has_reference = TRUE;

  mark_changes (means, self->reference->data, self->means->len);
  self->any_change = memchr (means, 1, self->means->len) != NULL;
  if (self->any_change)
    det_integral_fill (self->sums, means, self->grid);
  return TRUE;
}
