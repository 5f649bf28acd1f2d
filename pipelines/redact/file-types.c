#include "file-types.h"

#include <errno.h>
#include <fcntl.h>
#include <gst/gst.h>
#include <sys/stat.h>
#include <unistd.h>

#include "failure.h"

#define HEAD_SIZE (1 << 20)
#define EBML_HEADER_SIZE 64

/* No other demuxer is ever used: some, such as those of playlists, would open
 * further files and addresses. */
static const FileType types[] = {
  { "JPEG", AV_CODEC_ID_MJPEG, NULL, "jpeg", " .jpg .jpeg " },
  { "PNG", AV_CODEC_ID_PNG, NULL, "png", " .png " },
  { "MP4", 0, "mov", "mp4", " .mp4 .m4v " },
  { "QuickTime", 0, "mov", "mov", " .mov " },
  { "3GP", 0, "mov", "3gp", "" },
  { "Matroska", 0, "matroska", "matroska", " .mkv " },
  { "WebM", 0, "matroska", "webm", " .webm " },
  { "AVI", 0, "avi", "avi", " .avi " },
  { "MPEG-TS", 0, "mpegts", "mpegts", " .ts .mts .m2ts " },
  { "MPEG-PS", 0, "mpeg", "vob", "" },
  { "FLV", 0, "flv", "flv", "" },
  { "ASF", 0, "asf", "asf", "" },
  { "Ogg", 0, "ogg", "ogg", "" },
  { "H.264", 0, "h264", "h264", "" },
  { "HEVC", 0, "hevc", "hevc", "" },
  { "animated PNG", 0, "apng", "apng", " .apng " },
};

static const FileType *
type_with_muxer (const gchar *muxer)
{
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++) {
    if (g_str_equal (types[i].muxer, muxer))
      return &types[i];
  }
  g_return_val_if_reached (NULL);
}

static const FileType *
type_of_iso_file (const guint8 *head)
{
  static const gchar *const still_brands[] = { "heic", "heix", "hevc", "mif1",
    "msf1", "avif", "avis", "crx ", NULL };
  g_autofree gchar *brand = g_strndup ((const gchar *) head + 8, 4);

  if (memcmp (head + 4, "ftyp", 4) != 0 || g_str_equal (brand, "qt  "))
    return type_with_muxer ("mov");
  if (g_strv_contains (still_brands, brand))
    return NULL;
  return type_with_muxer (g_str_has_prefix (brand, "3g") ? "3gp" : "mp4");
}

/* @head has zeros after its @size bytes. */
static const FileType *
recognise (guint8 *head, gsize size)
{
  AVProbeData data = { .filename = "", .buf = head, .buf_size = size };
  int least_score = 1;

  if (memcmp (head, "\xff\xd8\xff", 3) == 0)
    return type_with_muxer ("jpeg");

  const AVInputFormat *format =
      av_probe_input_format2 (&data, TRUE, &least_score);

  if (format == av_find_input_format ("mov"))
    return type_of_iso_file (head);
  if (format == av_find_input_format ("matroska") &&
      memmem (head, EBML_HEADER_SIZE, "webm", 4))
    return type_with_muxer ("webm");
  for (gsize i = 0; format && i < G_N_ELEMENTS (types); i++) {
    if (types[i].demuxer && format == av_find_input_format (types[i].demuxer))
      return &types[i];
  }
  return memcmp (head, "\x89PNG", 4) == 0 ? type_with_muxer ("png") : NULL;
}

/* Returns how much was read, or -1. */
static gssize
read_head (const gchar *path, guint8 *head, struct stat *status)
{
  /* Opening a pipe would wait for its other end. */
  int fd = open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  gssize size = -1;

  if (fd < 0)
    return -1;
  if (fstat (fd, status) == 0)
    size = S_ISREG (status->st_mode) ? read (fd, head, HEAD_SIZE) : 0;

  int number = errno;

  close (fd);
  errno = number;
  return size;
}

const FileType *
file_type_of_input (const gchar *path, GError **error)
{
  g_autofree guint8 *head = g_malloc0 (HEAD_SIZE + AVPROBE_PADDING_SIZE);
  struct stat status;
  gssize size = read_head (path, head, &status);
  const FileType *type = NULL;

  if (size < 0)
    fail (error, "%s", g_strerror (errno));
  else if (!S_ISREG (status.st_mode))
    fail (error, "This is not a file");
  else if (size == 0)
    fail (error, "The file is empty");
  /* The demuxer of AVI takes any end for the right one. A writer that cannot
   * seek leaves the largest size. */
  else if (memcmp (head, "RIFF", 4) == 0 &&
      GST_READ_UINT32_LE (head + 4) != G_MAXUINT32 &&
      GST_READ_UINT32_LE (head + 4) > status.st_size)
    fail (error, "The file is cut short");
  else if (!(type = recognise (head, size)))
    fail (error, "This is not a JPEG, a PNG or a video of a known kind");
  return type;
}

const gchar *
find_extension (const gchar *path)
{
  const gchar *slash = strrchr (path, '/'), *name = slash ? slash + 1 : path;
  const gchar *dot = strrchr (name, '.');

  return dot && dot != name ? dot : name + strlen (name);
}

static gboolean
has_extension_among (const gchar *path, const gchar *extensions)
{
  g_autofree gchar *lower = g_ascii_strdown (find_extension (path), -1);
  g_autofree gchar *word = g_strconcat (" ", lower, " ", NULL);

  return strstr (extensions, word) != NULL;
}

const FileType *
file_type_of_output (const FileType *input_type, const gchar *input,
    const gchar *output, GError **error)
{
  if (g_ascii_strcasecmp (find_extension (input), find_extension (output)) == 0)
    return input_type;

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++) {
    if (!has_extension_among (output, types[i].extensions))
      continue;
    if (!types[i].photo_codec == !input_type->photo_codec)
      return &types[i];
    fail (error, "%s cannot be written as %s",
        input_type->photo_codec ? "A photograph" : "A video", types[i].title);
    return NULL;
  }
  return input_type;
}

gboolean
is_named_as_side_file (const gchar *path)
{
  g_autofree gchar *name = g_path_get_basename (path);

  return name[0] == '.' ||
      has_extension_among (name,
          " .aae .csv .db .html .ini .json .log .md .srt .txt .vtt .xml .xmp ");
}
