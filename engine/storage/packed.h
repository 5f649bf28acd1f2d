/* The numbers of one of FileStorage's Base64 blocks. They stay in their binary
 * form, since most of those in an SVM's file are never read. */

#pragma once

#include <glib.h>

typedef struct {
  const guint8 *data;
  guint count;
  gchar type; /* FileStorage's letter, or 0 for one that is not supported */
} DetPacked;

/* Decodes @text in place, and points @packed into it. Returns the size of its
 * data, or -1 if @text is damaged. */
gssize det_packed_decode (gchar *text, DetPacked *packed);

gdouble det_packed_get (const DetPacked *packed, guint index);

/* Of the Base64 characters and spaces that @text starts with, on one line. */
gsize det_packed_line_length (const gchar *text);
