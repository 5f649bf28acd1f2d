/* The kinds of file that are read and written. */

#pragma once

#include "ffmpeg.h"

typedef struct {
  const gchar *title;
  /* For a photograph, its codec. Else AV_CODEC_ID_NONE. */
  enum AVCodecID photo_codec;
  const gchar *demuxer, *muxer; /* FFmpeg's names */
  const gchar *extensions; /* that ask for this type; each between spaces */
} FileType;

/* By the file's contents, whatever its name. */
const FileType *file_type_of_input (const gchar *path, GError **error);

/* That of the input, unless the output has another extension which asks for
 * another. */
const FileType *file_type_of_output (const FileType *input_type,
    const gchar *input, const gchar *output, GError **error);

/* Whether the name is that of notes or a system's litter, which a folder of
 * pictures may hold without anything being wrong. */
gboolean is_named_as_side_file (const gchar *path);

/* The dot that starts the extension of @path's last part, or the end. */
const gchar *find_extension (const gchar *path);
