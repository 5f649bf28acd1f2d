#include "web-counts.h"

const gchar *
web_name_state (WebCameraState state)
{
  static const gchar *const names[WEB_N_CAMERA_STATES] = {
    [WEB_CAMERA_CONNECTING] = "connecting",
    [WEB_CAMERA_ONLINE] = "online",
    [WEB_CAMERA_OFFLINE] = "offline",
    [WEB_CAMERA_ENDED] = "ended",
    [WEB_CAMERA_FAILED] = "failed",
  };

  return names[state];
}

gboolean
web_get_count (const WebCamera *camera, guint index, WebCount *count)
{
  if (!camera->counts ||
      index >= (guint) gst_structure_n_fields (camera->counts))
    return FALSE;

  const gchar *name = gst_structure_nth_field_name (camera->counts, index);
  const GstStructure *fields =
      gst_value_get_structure (gst_structure_get_value (camera->counts, name));

  *count =
      (WebCount){ name, .is_line = gst_structure_has_name (fields, "line") };
  gst_structure_get_uint64 (fields, "in", &count->in);
  gst_structure_get_uint64 (fields, "out", &count->out);
  gst_structure_get_uint (fields, "occupancy", &count->occupancy);
  return TRUE;
}
