/* Gray pictures for the tests: made up, decoded, and tampered with. */

#pragma once

#include "engine/keypoints/keypoints.h"

typedef struct TestVideo TestVideo;

/* Black, with padded rows. */
DetPlane *test_picture_new (gint width, gint height);
DetPlane *test_picture_copy (const DetPlane *picture);
void test_picture_free (DetPlane *picture);

/* Overlapping discs of many sizes and grays, the same for the same @seed. */
DetPlane *test_picture_new_discs (gint width, gint height, guint32 seed);

void test_picture_add_noise (DetPlane *picture, gint amplitude, guint32 seed);
void test_picture_fill (DetPlane *picture, DetBox box, guint8 gray);
void test_picture_multiply (DetPlane *picture, gdouble gain);
/* Fills the uncovered strip by mirroring the edge. */
void test_picture_shift (DetPlane *picture, gint x, gint y);
/* Close to a Gaussian whose deviation is @radius. */
void test_picture_blur (DetPlane *picture, gint radius);

/* A frame on @device that has loaded @picture. */
DetFrame *test_picture_load (const DetPlane *picture, DetDevice *device);
GArray *test_picture_find_keypoints (const DetPlane *picture, DetDevice *device,
    const DetKeypointSettings *settings);

/* One of OpenCV's sample videos or pictures. Skips the program if the file or
 * its decoder is missing. */
TestVideo *test_video_open (const gchar *sample);
/* NULL at the end. */
DetPlane *test_video_read (TestVideo *video);
void test_video_close (TestVideo *video);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (DetPlane, test_picture_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestVideo, test_video_close)
