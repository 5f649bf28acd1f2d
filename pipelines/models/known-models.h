/* The models that cudacnn knows by name. */

#pragma once

#include <glib.h>

typedef struct {
  const gchar *name, *finds;
  const gchar *terms; /* in lines that fit a terminal */
  gboolean is_built_in;

  /* NULL for a model that can only be built in */
  const gchar *folder_url, *published_name, *sha256;
  gsize size;
} KnownModel;

/* Ends with an entry that has no name. */
extern const KnownModel known_models[];
