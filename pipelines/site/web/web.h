/* The site's page, /metrics and /healthz. It knows the cameras only through a
 * WebHost, and serves from threads of its own, so it needs no main loop. */

#pragma once

#include <gst/video/video.h>

#include "history.h"

typedef struct Web Web;

typedef enum {
  WEB_CAMERA_CONNECTING, /* no frame yet, and no failure */
  WEB_CAMERA_ONLINE,
  WEB_CAMERA_OFFLINE, /* lost, and being tried again */
  WEB_CAMERA_ENDED, /* a file that was read to its end */
  WEB_CAMERA_FAILED, /* not tried again */
} WebCameraState;

/* It owns what it points to. */
typedef struct {
  gchar *name;
  WebCameraState state;
  gchar *problem; /* why it is offline or failed, with no password; or NULL */
  gdouble rate; /* frames a second, of late */
  guint64 frames, dropped_frames, outages; /* since it was started */
  gchar *zone_file; /* its zones.config, which need not exist yet; or NULL */
  GstStructure *counts; /* the property of its detectzones, or NULL */
} WebCamera;

/* Each is called on any of the server's threads, several at once, and never on
 * the thread that started it. A camera may be gone by the time it is named. */
typedef struct {
  /* Appends a WebCamera for each camera, in the list's order. The array frees
   * their fields. It must not wait for a camera, not even a stuck one. */
  void (*list_cameras) (GArray *cameras, gpointer data);

  /* Returns the camera's latest frame as a JPEG: upright, with square pixels,
   * and with no side longer than @max_side. It is the last frame if the camera
   * has ended, and NULL if there is none. If @annotated, the objects, lines and
   * zones are drawn on it. Sets @turn to what was done to the stored frame to
   * set it upright. It may take a second or two. */
  GBytes *(*take_picture) (const gchar *camera, guint max_side,
      gboolean annotated, GstVideoOrientationMethod *turn, gpointer data);

  /* The server has replaced the file at @path, a camera's zone_file, with one
   * that detectzones takes. Every running camera that uses the file is to read
   * it again. */
  void (*apply_zones) (const gchar *path, gpointer data);

  /* Whether the program, as opposed to any camera, works. It must not wait. */
  gboolean (*is_healthy) (gpointer data);
} WebHost;

typedef struct {
  const gchar *listen; /* ADDRESS:PORT, where port 0 is any free one */
  const gchar *token_file; /* or NULL */
  History *history; /* or NULL; it outlives the server */
  const gchar *snapshots; /* the folder of the events' pictures, or NULL */
} WebSettings;

/* Finds what web_start() would refuse, without opening the port. */
gboolean web_check (const WebSettings *settings, GError **error);

/* Needs gst_init(). Fails in a build without libsoup. @host must last. */
Web *web_start (const WebSettings *settings, const WebHost *host, gpointer data,
    GError **error);

/* Where the page is, such as "http://127.0.0.1:8080/". */
const gchar *web_get_url (const Web *self);

/* Waits for the calls to the host that have begun, and makes no more. */
void web_stop (Web *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Web, web_stop)
