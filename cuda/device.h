/* A CUDA context, and the device code that is loaded into it.
 *
 * Functions in cuda/ that the engine calls enter the device's context. All
 * others expect to be in it.
 */

#pragma once

#include "cuda/driver.h"
#include "engine/device/device.h"

typedef struct DetCudaEasel DetCudaEasel;

typedef struct {
  DetDevice parent;
  gint compute_major, multiprocessors;
  gint shared_per_multiprocessor, shared_per_block; /* bytes, at most */
  gint shares_managed; /* whether the host may use it while kernels run */
  GAsyncQueue *idle_easels; /* DetCudaEasel */

  /*< private >*/
  guint references;
  gpointer owner;
  GDestroyNotify release_owner;
  GMutex lock;
  GHashTable *modules; /* by their embedded image */
} DetCudaDevice;

#define DET_CUDA_DEVICE(device) ((DetCudaDevice *) (device))

/* Keeps the context current, when declared with g_autoptr(). NULL on failure.
 */
typedef struct DetCudaScope DetCudaScope;

DetCudaScope *det_cuda_enter (DetDevice *device, GError **error);
void det_cuda_leave (DetCudaScope *scope);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetCudaScope, det_cuda_leave)

/* Finds a kernel in an embedded image, which is loaded once for the device. */
gboolean det_cuda_find_kernel (DetDevice *device, const guint8 *image,
    const gchar *name, CUfunction *kernel, GError **error);

DetFrame *det_cuda_frame_new (DetDevice *device, GError **error);
DetScanner *det_cuda_cascade_scanner_new (
    DetDevice *device, DetWindowModel *model, GError **error);
DetScanner *det_cuda_hog_scanner_new (
    DetDevice *device, DetWindowModel *model, GError **error);
DetWatcher *det_cuda_watcher_new (DetDevice *device, GError **error);
DetRunner *det_cuda_runner_new (
    DetDevice *device, DetNetwork *network, GError **error);
DetKeypointFinder *det_cuda_keypoint_finder_new (
    DetDevice *device, GError **error);
DetHeatGrid *det_cuda_heat_grid_new (
    DetDevice *device, gint columns, gint rows, GError **error);
gboolean det_cuda_draw (DetDevice *device, const DetDrawing *drawing,
    const DetPicture *picture, GError **error);
void det_cuda_easel_free (DetCudaEasel *easel);
