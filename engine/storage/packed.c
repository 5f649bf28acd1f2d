#include "engine/storage/packed.h"

#include <string.h>

#define BASE64 G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/="

/* It names the type, as in "1f", and is filled with spaces. */
#define HEADER_SIZE 24

static gsize
size_of_type (gchar type)
{
  switch (type) {
    case 'u':
    case 'c':
      return 1;
    case 'w':
    case 's':
      return 2;
    case 'i':
    case 'f':
      return 4;
    case 'd':
      return 8;
    default:
      return 0;
  }
}

gssize
det_packed_decode (gchar *text, DetPacked *packed)
{
  gchar header[HEADER_SIZE + 1] = "";
  gsize size = strspn (text, BASE64 " \t\n");

  if (text[size] || size < HEADER_SIZE)
    return -1;
  g_base64_decode_inplace (text, &size);
  if (size < HEADER_SIZE)
    return -1;
  memcpy (header, text, HEADER_SIZE);
  size -= HEADER_SIZE;

  const gchar *type = g_strchomp (header) + strspn (header, G_CSET_DIGITS);
  gsize item_size = strlen (type) == 1 ? size_of_type (*type) : 0;

  *packed = (DetPacked){ (const guint8 *) text + HEADER_SIZE, 0, 0 };
  if (item_size == 0)
    return 0;
  packed->type = *type;
  packed->count = size / item_size;
  return size % item_size == 0 ? (gssize) size : -1;
}

gdouble
det_packed_get (const DetPacked *packed, guint index)
{
  gsize size = size_of_type (packed->type);
  guint64 bits = 0;

  memcpy (&bits, packed->data + index * size, size);
  bits = GUINT64_FROM_LE (bits);

  union {
    guint32 bits;
    gfloat value;
  } single = { bits };
  union {
    guint64 bits;
    gdouble value;
  } wide = { bits };

  switch (packed->type) {
    case 'c':
      return (gint8) bits;
    case 's':
      return (gint16) bits;
    case 'i':
      return (gint32) bits;
    case 'f':
      return single.value;
    case 'd':
      return wide.value;
    default:
      return bits;
  }
}

gsize
det_packed_line_length (const gchar *text)
{
  return strspn (text, BASE64 " \t");
}
