#include "dashboard-host.h"

#define HEALTH_SECONDS 30

static gint
get_seconds (void)
{
  return (gint) (g_get_monotonic_time () / G_USEC_PER_SEC);
}

static void
list_cameras (GArray *descriptions, gpointer data)
{
  DashboardHost *self = data;
  g_autoptr (GPtrArray) cameras = roster_get_cameras (self->roster);

  for (guint i = 0; i < cameras->len; i++) {
    WebCamera description;

    camera_status_describe (
        camera_get_status (cameras->pdata[i]), &description);
    g_array_append_val (descriptions, description);
  }
}

static GBytes *
take_picture (const gchar *name, guint max_side, gboolean annotated,
    GstVideoOrientationMethod *turn, gpointer data)
{
  DashboardHost *self = data;
  g_autoptr (Camera) camera = roster_find (self->roster, name);
  g_auto (Still) picture = { 0 };

  if (!camera ||
      !camera_status_get_picture (camera_get_status (camera), &picture))
    return NULL;
  *turn = picture.turn;
  return still_encode (&picture, max_side, annotated, NULL);
}

/* Cameras may spell the path of one file differently, and each sees for itself
 * whether its own has changed. */
static void
apply_zones (const gchar *path, gpointer data)
{
  DashboardHost *self = data;
  g_autoptr (GPtrArray) cameras = roster_get_cameras (self->roster);

  for (guint i = 0; i < cameras->len; i++)
    camera_ask_to_read_zones (cameras->pdata[i]);
}

static gboolean
is_healthy (gpointer data)
{
  DashboardHost *self = data;

  return get_seconds () < g_atomic_int_get (&self->healthy_until);
}

Web *
dashboard_host_serve (
    DashboardHost *self, const WebSettings *settings, GError **error)
{
  static const WebHost host = { list_cameras, take_picture, apply_zones,
    is_healthy };

  dashboard_host_note_health (self);
  return web_start (settings, &host, self, error);
}

void
dashboard_host_note_health (DashboardHost *self)
{
  g_atomic_int_set (&self->healthy_until, get_seconds () + HEALTH_SECONDS);
}
