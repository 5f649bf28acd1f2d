/* Writes redacted frames and the source's audio into a container. Nothing else
 * of the source gets there, but for what is listed in video-writer.c. */

#pragma once

#include "findings.h"
#include "video-reader.h"

typedef struct VideoWriter VideoWriter;

/* Notes in @findings whatever it converts or leaves out. */
VideoWriter *video_writer_open (const gchar *path, const FileType *type,
    const VideoReader *reader, Findings *findings, GError **error);

/* What frames need before they are added, because the container cannot say how
 * they stand. */
GstVideoOrientationMethod video_writer_get_turn (const VideoWriter *self);

gboolean video_writer_add_frame (
    VideoWriter *self, const AVFrame *frame, GError **error);

/* Keeps a packet of the source if it is audio. */
gboolean video_writer_offer_packet (
    VideoWriter *self, AVPacket *packet, GError **error);

gboolean video_writer_finish (VideoWriter *self, GError **error);

void video_writer_free (VideoWriter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (VideoWriter, video_writer_free)
