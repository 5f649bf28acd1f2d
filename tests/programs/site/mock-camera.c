#include "mock-camera.h"

#include <gst/base/gstpushsrc.h>

#define PACKAGE "tests"
#define FRAME_PERIOD (100 * GST_MSECOND)
#define TOO_WIDE 16400

G_DECLARE_FINAL_TYPE (MockCamera, mock_camera, MOCK, CAMERA, GstPushSrc)

struct _MockCamera {
  GstPushSrc parent;
  gchar *uri;
  guint n_frames;
  gboolean is_too_large;
};

static gboolean
is_of_kind (gpointer self, const gchar *kind)
{
  return g_str_equal (MOCK_CAMERA (self)->uri + strlen ("mock://"), kind);
}

static GstURIType
get_uri_type (GType type)
{
  return GST_URI_SRC;
}

static const gchar *const *
get_protocols (GType type)
{
  static const gchar *const protocols[] = { "mock", NULL };

  return protocols;
}

static gchar *
get_uri (GstURIHandler *handler)
{
  return g_strdup (MOCK_CAMERA (handler)->uri);
}

static gboolean
set_uri (GstURIHandler *handler, const gchar *uri, GError **error)
{
  static gint n_too_large;
  MockCamera *self = MOCK_CAMERA (handler);

  self->uri = g_strdup (uri);
  self->is_too_large =
      is_of_kind (self, "too-large") && g_atomic_int_add (&n_too_large, 1) == 0;
  return TRUE;
}

static void
init_uri_handler (GstURIHandlerInterface *handler, gpointer data)
{
  handler->get_type = get_uri_type;
  handler->get_protocols = get_protocols;
  handler->get_uri = get_uri;
  handler->set_uri = set_uri;
}

G_DEFINE_TYPE_WITH_CODE (MockCamera, mock_camera, GST_TYPE_PUSH_SRC,
    G_IMPLEMENT_INTERFACE (GST_TYPE_URI_HANDLER, init_uri_handler))

static GstCaps *
get_caps (GstBaseSrc *source, GstCaps *filter)
{
  GstCaps *caps = gst_caps_from_string (is_of_kind (source, "coded")
          ? "video/x-mock"
          : "video/x-raw," MOCK_CAMERA_CAPS);

  if (is_of_kind (source, "bad-format"))
    gst_caps_set_simple (caps, "format", G_TYPE_STRING, "MOCK", NULL);
  if (MOCK_CAMERA (source)->is_too_large)
    gst_caps_set_simple (caps, "width", G_TYPE_INT, TOO_WIDE, NULL);
  return caps;
}

static gboolean
start (GstBaseSrc *source)
{
  if (is_of_kind (source, "hangs-at-start"))
    g_usleep (G_TIME_SPAN_HOUR);
  return TRUE;
}

static gboolean
stop (GstBaseSrc *source)
{
  if (is_of_kind (source, "hangs-at-stop"))
    g_usleep (G_TIME_SPAN_HOUR);
  return TRUE;
}

static void
change_caps (MockCamera *self)
{
  static const gchar *const changes[] = { "format=v210,width=48",
    "format=GRAY8,width=32,pixel-aspect-ratio=2/1", "format=GRAY8,width=64",
    "format=v210,width=48,pixel-aspect-ratio=1/2" };
  g_autofree gchar *text = g_strconcat ("video/x-raw,height=64,framerate=10/1,",
      changes[self->n_frames / 3 % G_N_ELEMENTS (changes)], NULL);
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);

  gst_base_src_set_caps (GST_BASE_SRC (self), caps);
}

static GstFlowReturn
create (GstPushSrc *source, GstBuffer **buffer)
{
  MockCamera *self = MOCK_CAMERA (source);
  gsize size = (gsize) (self->is_too_large ? TOO_WIDE : 128) * 64;

  if (is_of_kind (self, "changes"))
    change_caps (self);
  if (self->n_frames++ == 2 && is_of_kind (self, "hangs-at-stop"))
    return GST_FLOW_EOS;
  g_usleep (FRAME_PERIOD / GST_USECOND);
  *buffer = gst_buffer_new_wrapped (g_malloc0 (size), size);
  return GST_FLOW_OK;
}

static void
finalize (GObject *object)
{
  g_free (MOCK_CAMERA (object)->uri);
  G_OBJECT_CLASS (mock_camera_parent_class)->finalize (object);
}

static void
mock_camera_class_init (MockCameraClass *klass)
{
  static GstStaticPadTemplate output = GST_STATIC_PAD_TEMPLATE (
      "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);

  gst_element_class_add_static_pad_template (
      GST_ELEMENT_CLASS (klass), &output);
  gst_element_class_set_static_metadata (
      GST_ELEMENT_CLASS (klass), "Mock camera", "Source", "For tests", "None");
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_BASE_SRC_CLASS (klass)->get_caps = get_caps;
  GST_BASE_SRC_CLASS (klass)->start = start;
  GST_BASE_SRC_CLASS (klass)->stop = stop;
  GST_PUSH_SRC_CLASS (klass)->create = create;
}

static void
mock_camera_init (MockCamera *self)
{
  gst_base_src_set_live (GST_BASE_SRC (self), TRUE);
  gst_base_src_set_format (GST_BASE_SRC (self), GST_FORMAT_TIME);
  gst_base_src_set_do_timestamp (GST_BASE_SRC (self), TRUE);
}

gboolean
mock_camera_register (GstPlugin *plugin)
{
  return gst_element_register (
      plugin, "mockcamera", GST_RANK_PRIMARY, mock_camera_get_type ());
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, mockcamera,
    "A camera for tests", mock_camera_register, "0", "LGPL", PACKAGE, PACKAGE)
