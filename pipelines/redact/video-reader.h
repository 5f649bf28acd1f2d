/* Demuxes a video, and decodes its main picture. */

#pragma once

#include "file-types.h"
#include "frames.h"

typedef struct {
  const FileType *type;
  AVFormatContext *file;
  AVStream *stream; /* the main video */
  AVRational frame_rate; /* the usual one; never zero */
  GstVideoOrientationMethod orientation;
  guint64 n_damaged_frames;
  gint64 pts_shift; /* added since timestamps went back */

  /* Private. */
  AVCodecContext *decoder;
  guint64 n_packets, n_frames;
  gint64 first_pts, last_pts, next_pts;
} VideoReader;

typedef struct {
  /* Frames are in system memory, and their timestamps never fall. */
  gboolean (*take_frame) (
      const AVFrame *frame, gpointer user_data, GError **error);
  /* Those of all other streams. May be NULL. */
  gboolean (*take_packet) (
      AVPacket *packet, gpointer user_data, GError **error);
} VideoReaderFuncs;

VideoReader *video_reader_open (
    const gchar *path, const FileType *type, gboolean use_gpu, GError **error);

/* Reads to the end. Fails if the file is cut short or frames are lost. */
gboolean video_reader_run (VideoReader *self, const VideoReaderFuncs *funcs,
    gpointer user_data, GError **error);

/* Of the latest frame, from the first. */
gdouble video_reader_get_seconds (const VideoReader *self);

/* From 0 to 1. */
gdouble video_reader_get_progress (const VideoReader *self);

void video_reader_free (VideoReader *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VideoReader, video_reader_free)
