#include "cpu/window/levels.h"

#include "cpu/device.h"
#include "cpu/scratch.h"

struct DetCpuLevels {
  DetDevice *device;
  const DetFrame *frame;
  const DetPlan *plan;
  DetPlane base;
  DetScratch base_pixels;
  DetScratch *parts; /* one a worker */
};

DetCpuLevels *
det_cpu_levels_new (DetDevice *device)
{
  DetCpuLevels *self = g_new0 (DetCpuLevels, 1);

  self->device = det_device_ref (device);
  self->parts = g_new0 (DetScratch, det_cpu_device_workers (device));
  return self;
}

void
det_cpu_levels_free (DetCpuLevels *self)
{
  for (guint i = 0; i < det_cpu_device_workers (self->device); i++)
    det_scratch_clear (&self->parts[i]);
  g_free (self->parts);
  det_scratch_clear (&self->base_pixels);
  det_device_unref (self->device);
  g_free (self);
}

static DetPlane
reserve_plane (DetScratch *scratch, gint width, gint height)
{
  return (DetPlane){ det_scratch_reserve (scratch, (gsize) width * height),
    width, width, height };
}

void
det_cpu_levels_prepare (
    DetCpuLevels *self, const DetFrame *frame, const DetPlan *plan)
{
  const DetPlane *gray = &frame->gray;

  self->frame = frame;
  self->plan = plan;
  self->base = *gray;
  if (plan->patches->len == 0 ||
      (plan->base.width == gray->width && plan->base.height == gray->height))
    return;

  self->base =
      reserve_plane (&self->base_pixels, plan->base.width, plan->base.height);
  det_cpu_resize (self->device, gray, &self->base, 1);
}

DetPlane
det_cpu_levels_read (
    DetCpuLevels *self, guint index, const DetBox *part, guint worker)
{
  const DetLevel *level = &g_array_index (self->plan->levels, DetLevel, index);
  const DetPlane *ready = det_plan_find_level (self->plan, level, self->frame);
  DetPlane source = det_plane_crop (&self->base, &level->source);

  if (ready)
    return det_plane_crop (ready, part);
  if (level->size.width == source.width && level->size.height == source.height)
    return det_plane_crop (&source, part);

  DetPlane pixels =
      reserve_plane (&self->parts[worker], part->width, part->height);
  DET_CPU_DEVICE (self->device)
      ->pixels.resize (&source, level->size, part->x, part->y, &pixels);
  return pixels;
}
