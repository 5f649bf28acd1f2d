/* One video frame on a device: in colour, in gray, and as smaller levels.
 *
 * A frame keeps its memory from one load to the next. One thread loads it;
 * after that any number may read it, and it is not loaded again or freed until
 * every scan of it has been collected.
 */

#pragma once

#include "engine/device/device.h"
#include "engine/device/luma.h"

typedef enum {
  DET_FRAME_GRAY = 1 << 0, /* for which only a picture's first plane is read */
  DET_FRAME_COLOR = 1 << 1,
} DetFrameContent;

typedef struct {
  /* Makes the pixels of `content` from `color`, which is still the caller's
   * picture. May return early and may alias that, which therefore stays valid
   * and unchanged for as long as the frame is read. */
  gboolean (*load) (DetFrame *frame, GError **error);
  /* Optional: converts `color` on the device, before it is loaded. Afterwards
   * `color` is the conversion's target. */
  gboolean (*convert) (
      DetFrame *frame, const DetConversion *conversion, GError **error);
  /* Gives each entry of `levels`, whose size is set, its pixels. */
  gboolean (*build_levels) (DetFrame *frame, GError **error);
  /* Waits until the pixels are complete. */
  gboolean (*wait) (DetFrame *frame, GError **error);
  /* Copies any of its planes to the host, and waits for that. */
  gboolean (*download) (DetFrame *frame, const DetPlane *plane,
      const DetPlane *host, GError **error);
  /* Writes to the host the mean, rounded half up, of each @cell x @cell square
   * of `gray`, and waits for that. Squares cut by an edge count what is in. */
  gboolean (*cell_means) (
      DetFrame *frame, gint cell, const DetPlane *host, GError **error);
  void (*free) (DetFrame *frame);
} DetFrameOps;

struct DetFrame {
  const DetFrameOps *ops;
  DetDevice *device;
  DetFrameContent content; /* which of the next two have pixels */
  DetPicture color; /* in its own format, where the device can read it */
  DetPlane gray;
  GArray *levels; /* DetPlane, each resized from the whole of `gray` */
};

DetFrame *det_frame_new (DetDevice *device, GError **error);
void det_frame_free (DetFrame *frame);

gboolean det_frame_check_size (gint64 width, gint64 height, GError **error);

/* Drops the levels of the previous picture. */
gboolean det_frame_load (DetFrame *frame, const DetPicture *picture,
    DetFrameContent content, GError **error);
/* Loads what @conversion makes of @source, if the frame has `convert`. */
gboolean det_frame_load_converted (DetFrame *frame, const DetPicture *source,
    const DetConversion *conversion, DetFrameContent content, GError **error);
gboolean det_frame_build_levels (
    DetFrame *frame, const DetSize *sizes, guint n_sizes, GError **error);

/* `gray` or the level of exactly this size, or NULL. */
const DetPlane *det_frame_find_level (
    const DetFrame *frame, gint width, gint height);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetFrame, det_frame_free)
