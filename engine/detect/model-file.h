/* A model file's content. It is parsed once, however many kinds look at it. */

#pragma once

#include "engine/storage/storage.h"

/* An ml::SVM file may hold thousands of support vectors. */
#define DET_MAX_MODEL_BYTES (128 << 20)

/* In magnitude. No sum of weighted terms then overflows a float. */
#define DET_MAX_WEIGHT 1e20

typedef struct {
  GBytes *bytes;

  /*< private >*/
  DetStorage *storage;
  gboolean is_parsed; /* whatever a reader has made of it since */
} DetModelFile;

void det_model_file_clear (DetModelFile *file);

/* The file as text in one of OpenCV's syntaxes, or as a list of numbers,
 * unpacked if need be. If it is neither, the storage has failed. */
DetStorage *det_model_file_get_storage (DetModelFile *file);

/* The first top-level entry of that; NULL if there is none, or no such text. */
const DetEntry *det_model_file_get_entries (DetModelFile *file);

/* The entry that has a child called @key, or NULL. save() puts a model at the
 * top level, which comes first; write() puts it anywhere, even in the root. */
const DetEntry *det_model_file_find (DetModelFile *file, const gchar *key);

/* Fails the storage, because it does not hold @what. */
void det_model_file_refuse (DetModelFile *file, const gchar *what);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (DetModelFile, det_model_file_clear)
