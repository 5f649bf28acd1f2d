/* The folders in which fetched models lie. Where a function takes a @folder,
 * NULL stands for those of cudacnn. */

#pragma once

#include "known-models.h"

/* Returns the path of the file that cudacnn would load, or NULL. */
gchar *model_store_find (const KnownModel *model, const gchar *folder);

/* Returns the path at which to save @model. */
gchar *model_store_get_path (const KnownModel *model, const gchar *folder);

gboolean model_store_is_intact (const KnownModel *model, const gchar *path);

/* Makes the folder of @path, and checks that it can be written. */
gboolean model_store_prepare (const gchar *path, GError **error);

/* Checks @contents, and replaces @path with them in one step. */
gboolean model_store_save (const KnownModel *model, const gchar *path,
    GBytes *contents, GError **error);
