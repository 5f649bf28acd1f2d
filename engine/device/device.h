/* The seam between the engine and its back ends.
 *
 * A device makes the objects that do the work, each of which holds a reference
 * to it. Arguments are validated above this seam. A device is thread-safe.
 */

#pragma once

#include "engine/base/error.h"
#include "engine/device/picture.h"

typedef struct DetConversion DetConversion;
typedef struct DetDevice DetDevice;
typedef struct DetDrawing DetDrawing;
typedef struct DetFrame DetFrame;
typedef struct DetHeatGrid DetHeatGrid;
typedef struct DetKeypointFinder DetKeypointFinder;
typedef struct DetNetwork DetNetwork;
typedef struct DetRunner DetRunner;
typedef struct DetScanner DetScanner;
typedef struct DetWatcher DetWatcher;
typedef struct DetWindowModel DetWindowModel;

typedef DetScanner *(*DetScannerNew) (
    DetDevice *device, DetWindowModel *model, GError **error);

typedef struct {
  DetFrame *(*frame_new) (DetDevice *device, GError **error);
  DetScannerNew cascade_scanner_new, hog_scanner_new;
  /* The caller keeps @device alive. */
  DetWatcher *(*watcher_new) (DetDevice *device, GError **error);
  /* NULL in a build without cudacnn. */
  DetRunner *(*runner_new) (
      DetDevice *device, DetNetwork *network, GError **error);
  /* NULL in a build without cudahessian. */
  DetKeypointFinder *(*keypoint_finder_new) (DetDevice *device, GError **error);
  DetHeatGrid *(*heat_grid_new) (
      DetDevice *device, gint columns, gint rows, GError **error);

  /* Runs @drawing on @picture, of its format and size and in the device's own
   * memory, and waits for that. */
  gboolean (*draw) (DetDevice *device, const DetDrawing *drawing,
      const DetPicture *picture, GError **error);

  /* Fills the conversion's target, and waits for that. NULL on CUDA, whose
   * frames convert as they load. */
  void (*convert) (DetDevice *device, const DetConversion *conversion,
      const DetPicture *source);

  /* Pinned or managed memory for input frames. NULL on the CPU. */
  gpointer (*input_alloc) (
      DetDevice *device, DetMemoryKind kind, gsize size, GError **error);
  void (*input_free) (DetDevice *device, DetMemoryKind kind, gpointer data);

  DetDevice *(*ref) (DetDevice *device);
  void (*unref) (DetDevice *device);
} DetDeviceOps;

struct DetDevice {
  const DetDeviceOps *ops;
  const gchar *description; /* "NVIDIA H100", "CPU (AVX2, 4 threads)" */
  gpointer cuda_context; /* a CUcontext; NULL on the CPU */
  gint cuda_ordinal;
};

/* Uses at most @threads of one pool that the process shares; 0 means all. */
DetDevice *det_cpu_device_open (guint threads);

/* The primary context of a GPU. Opening one twice gives the same device. */
DetDevice *det_cuda_device_open (gint ordinal, GError **error);

/* Someone else's CUcontext, such as a decoder's. Takes @owner, which keeps the
 * context alive, and releases it once it is not needed, also on failure. */
DetDevice *det_cuda_device_wrap (
    gpointer context, gpointer owner, GDestroyNotify release, GError **error);

guint det_cuda_device_count (void);

static inline DetDevice *
det_device_ref (DetDevice *device)
{
  return device->ops->ref (device);
}

static inline void
det_device_unref (DetDevice *device)
{
  device->ops->unref (device);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetDevice, det_device_unref)
