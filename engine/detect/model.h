/* A validated, immutable model, and the table that says what kind it is. */

#pragma once

#include "engine/detect/model-file.h"
#include "engine/detect/settings.h"
#include "engine/device/frame.h"

typedef struct DetDetector DetDetector;
typedef struct DetModel DetModel;

typedef struct {
  const gchar *description; /* "a HOG model" */
  const gchar *element; /* that takes such models */
  gsize size; /* of its models, which begin with a DetModel */
  gsize settings_size; /* of its settings, which begin with a DetSettings */
  DetFrameContent needs; /* of the frames that its detectors take */

  /* Hints are plain bytes that tell `read` what a file may leave out. */
  gsize hints_size;
  gconstpointer default_hints;

  /* The names of the models that are compiled in, up to a NULL; or NULL. */
  const gchar *const *builtins;
  /* The same for those that cudadetect-models fetches. */
  const gchar *const *downloads;
  /* Whether OpenCV installs files of this kind. */
  gboolean comes_with_opencv;

  /* What @file is, such as "an SVM", if it is of this kind; else NULL. */
  const gchar *(*recognise) (DetModelFile *file);
  /* Fills a zeroed model, whose one label it may replace. Also called for a
   * file that no kind recognises, to say what is wrong with it. */
  gboolean (*read) (
      DetModel *model, DetModelFile *file, gconstpointer hints, GError **error);
  /* A kind with built-in models has one of these two. */
  void (*read_builtin) (DetModel *model, const gchar *name);
  GBytes *(*builtin_file) (const gchar *name);
  /* Optional: adds all that affects a detector's work, in place of the file. */
  void (*hash) (const DetModel *model, GChecksum *checksum);
  /* Frees what was read, also after a failure. */
  void (*clear) (DetModel *model);

  /* Optional: appends the GQuarks that @settings ask for, and returns @labels.
   */
  GArray *(*list_labels) (
      const DetModel *model, const DetSettings *settings, GArray *labels);
  gboolean (*check_settings) (
      const DetModel *model, const DetSettings *settings, GError **error);
  DetDetector *(*detector_new) (
      DetDevice *device, DetModel *model, guint max_in_flight, GError **error);
} DetModelKind;

struct DetModel {
  const DetModelKind *kind;
  GStrv labels; /* of each class that it tells apart */
  /* Equal for models that work alike, which may then share a device copy. */
  gchar *digest;

  /*< private >*/
  gint references;
  gchar *source; /* all that it was made from, if it is shared */
};

/* Gives the same model to all who read the same bytes with the same @hints and
 * @label at one time. */
DetModel *det_model_read (const DetModelKind *kind, DetModelFile *file,
    gconstpointer hints, const gchar *label, GError **error);
DetModel *det_model_new_builtin (const DetModelKind *kind, const gchar *name);

/* For a model that is being read. */
void det_model_set_label (DetModel *model, const gchar *label);

/* For a kind's `hash`. */
#define det_checksum_add(checksum, items, count) \
  g_checksum_update ( \
      checksum, (const guchar *) (items), (count) * sizeof *(items))

/* Whether both find the same, under the same labels. */
gboolean det_model_equal (const DetModel *a, const DetModel *b);

DetModel *det_model_ref (DetModel *model);
void det_model_unref (DetModel *model);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetModel, det_model_unref)
