#include "gst/base/gstdetectstats.h"

#define RECENT_FRAMES 16

const gchar *
gst_detect_stats_add (GstDetectStats *stats, const GstDetectJob *job)
{
  stats->frames++;
  if (!job->upload) {
    stats->skipped_frames++;
    return "not read";
  }
  stats->reused_levels += job->reused_levels;
  stats->windows += job->windows;
  stats->total_cost += job->cost;
  stats->recent_cost =
      (stats->recent_cost * (RECENT_FRAMES - 1) + job->cost) / RECENT_FRAMES;

  if (job->borrowed) {
    stats->shared_frames++;
    return "shared by cudapyramid";
  }
  if (job->upload->kind == DET_MEMORY_DEVICE) {
    stats->cuda_frames++;
    return "read in CUDA memory";
  }
  stats->uploads++;
  if (job->upload->kind == DET_MEMORY_HOST)
    return job->device->cuda_context ? "copied, then uploaded"
                                     : "read in system memory";
  stats->direct_uploads++;
  return job->upload->kind == DET_MEMORY_PINNED ? "uploaded from pinned memory"
                                                : "read in managed memory";
}

GstStructure *
gst_detect_stats_to_structure (const GstDetectStats *stats)
{
  guint64 worked_on = MAX (stats->frames - stats->skipped_frames, 1);
  const struct {
    const gchar *name;
    guint64 value;
  } fields[] = {
    { "frames", stats->frames },
    { "skipped-frames", stats->skipped_frames },
    { "uploads", stats->uploads },
    { "direct-uploads", stats->direct_uploads },
    { "cuda-frames", stats->cuda_frames },
    { "shared-frames", stats->shared_frames },
    { "reused-levels", stats->reused_levels },
    { "windows", stats->windows },
    { "time-per-frame", stats->total_cost / worked_on },
  };
  GstStructure *structure =
      gst_structure_new_empty ("application/x-detect-stats");

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    gst_structure_set (
        structure, fields[i].name, G_TYPE_UINT64, fields[i].value, NULL);
  return structure;
}
