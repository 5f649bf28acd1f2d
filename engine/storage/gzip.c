#include "engine/storage/gzip.h"

#include <gio/gio.h>

#define CHUNK_SIZE (64 << 10)

static gboolean
starts_member (const guint8 *data, gsize size)
{
  return size >= 2 && data[0] == 0x1f && data[1] == 0x8b;
}

GBytes *
det_gzip_unpack (GBytes *bytes, gsize max_size, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);

  if (!starts_member (data, size))
    return g_bytes_ref (bytes);

  g_autoptr (GConverter) zlib =
      G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
  g_autoptr (GByteArray) unpacked = g_byte_array_new ();
  g_autofree guint8 *chunk = g_malloc (CHUNK_SIZE);

  for (;;) {
    gsize n_read, n_written;
    GConverterResult result = g_converter_convert (zlib, data, size, chunk,
        CHUNK_SIZE, G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL);

    if (result == G_CONVERTER_ERROR) {
      g_set_error (error, DET_ERROR, DET_ERROR_FORMAT,
          "the compressed file is cut off or damaged");
      return NULL;
    }
    if (unpacked->len + n_written > max_size) {
      g_set_error (error, DET_ERROR, DET_ERROR_LIMIT,
          "the file unpacks to more than the limit of %" G_GSIZE_FORMAT
          " bytes",
          max_size);
      return NULL;
    }
    g_byte_array_append (unpacked, chunk, n_written);
    data += n_read;
    size -= n_read;

    /* A file may be several gzip streams in a row. */
    if (result == G_CONVERTER_FINISHED && !starts_member (data, size))
      return g_byte_array_free_to_bytes (g_steal_pointer (&unpacked));
    if (result == G_CONVERTER_FINISHED)
      g_converter_reset (zlib);
  }
}
