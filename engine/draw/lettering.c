#include "config.h"

#include "engine/draw/lettering.h"

#include "engine/device/luma.h"
#include "engine/draw/font.h"

#define MAX_CHARACTERS 48
#define MAX_CACHED_PLATES 2048
#define MAX_CACHED_PIXELS (1 << 22)

typedef struct {
  gchar *text;
  gint height;
  DetColor color;
} Key;

struct DetLettering {
  DetSystemFont *font; /* NULL for the built-in one */
  gboolean font_sought;
  DetDevice *host;
  DetDrawing *drawing; /* borrowed */
  DetPixelFormat format; /* of the plates */
  GHashTable *plates; /* from Key to DetPicture */
  gsize n_pixels;
};

static guint
key_hash (gconstpointer data)
{
  const Key *key = data;

  return g_str_hash (key->text) * 31 + key->color.red + key->color.green;
}

static gboolean
key_equal (gconstpointer first, gconstpointer second)
{
  const Key *a = first, *b = second;

  return a->height == b->height &&
      memcmp (&a->color, &b->color, sizeof a->color) == 0 &&
      g_str_equal (a->text, b->text);
}

static void
key_free (gpointer key)
{
  g_free (((Key *) key)->text);
  g_free (key);
}

DetLettering *
det_lettering_new (DetDevice *host)
{
  DetLettering *lettering = g_new0 (DetLettering, 1);

  lettering->host = host;
  lettering->plates =
      g_hash_table_new_full (key_hash, key_equal, key_free, g_free);
  return lettering;
}

void
det_lettering_free (DetLettering *lettering)
{
#ifdef HAVE_PANGO
  g_clear_pointer (&lettering->font, det_system_font_free);
#endif
  g_hash_table_unref (lettering->plates);
  g_free (lettering);
}

static gchar *
make_printable (const gchar *text)
{
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  GString *printable = g_string_new (NULL);
  const gchar *at = valid;

  for (gint n = 0; *at && n < MAX_CHARACTERS; at = g_utf8_next_char (at), n++) {
    gunichar character = g_utf8_get_char (at);

    g_string_append_unichar (
        printable, g_unichar_iscntrl (character) ? ' ' : character);
  }
  if (*at)
    g_string_append (printable, "...");
  return g_string_free (printable, FALSE);
}

static DetPlane
render_mask (DetLettering *lettering, const gchar *text, gint height)
{
#ifdef HAVE_PANGO
  /* On first use, since reading the system's fonts takes a while. */
  if (!lettering->font_sought)
    lettering->font = det_system_font_new ();
  lettering->font_sought = TRUE;
  if (lettering->font)
    return det_system_font_render (lettering->font, text, height);
#endif
  return det_stroke_font_render (text, height);
}

/* One block, for g_free(). */
static DetPicture *
new_plate (const DetPixelFormat *format, gint width, gint height)
{
  DetPicture shape = { .format = *format, .width = width, .height = height };
  gsize offsets[DET_MAX_PLANES + 1] = { sizeof shape };

  for (gint i = 0; i < format->n_planes; i++) {
    DetPlane bytes = det_picture_plane (&shape, i);

    shape.strides[i] = bytes.width;
    offsets[i + 1] = offsets[i] + (gsize) bytes.width * bytes.height;
  }
  guint8 *block = g_malloc (offsets[format->n_planes]);

  /* Some readers take the unused byte of RGBx for alpha. */
  memset (block, 0xff, offsets[format->n_planes]);
  for (gint i = 0; i < format->n_planes; i++)
    shape.planes[i] = block + offsets[i];
  return memcpy (block, &shape, sizeof shape);
}

static DetPicture *
render_plate (DetLettering *lettering, const Key *key)
{
  g_autofree gchar *text = make_printable (key->text);
  g_autoptr (DetDrawing) drawing = det_drawing_new ();
  DetPlane mask = render_mask (lettering, text, key->height);
  gint padding = key->height / 6, width = (mask.width + 2 * padding + 1) & ~1;
  DetPicture *plate = new_plate (&lettering->format, width, key->height);
  DetColor color = key->color;
  guint8 gray =
      det_luma_from_rgb (color.red, color.green, color.blue) > 128 ? 0 : 255;
  DetInk inks[DET_LAYER_LEVELS];

  det_drawing_begin (drawing, &plate->format, width, key->height);
  det_drawing_fill (drawing, (DetBox){ 0, 0, width, key->height }, color);
  for (gint i = 0; i < DET_LAYER_LEVELS; i++)
    inks[i] = det_drawing_ink (drawing, (DetColor){ gray, gray, gray, i });
  for (gint x = 0; x < mask.width; x += DET_MAX_LAYER_SIDE) {
    DetBox box = { padding + x, 0, MIN (mask.width - x, DET_MAX_LAYER_SIDE),
      mask.height };

    det_drawing_layer (drawing, box,
        (DetDrawnLayer){
            { mask.data + x, mask.stride, box.width, box.height }, inks });
  }
  lettering->host->ops->draw (lettering->host, drawing, plate, NULL);
  g_free (mask.data);
  return plate;
}

void
det_lettering_begin (DetLettering *lettering, DetDrawing *drawing)
{
  lettering->drawing = drawing;
  if (!det_pixel_format_equal (&lettering->format, &drawing->format) ||
      g_hash_table_size (lettering->plates) >= MAX_CACHED_PLATES ||
      lettering->n_pixels >= MAX_CACHED_PIXELS) {
    g_hash_table_remove_all (lettering->plates);
    lettering->n_pixels = 0;
    lettering->format = drawing->format;
  }
}

static const DetPicture *
find_plate (
    DetLettering *lettering, const gchar *text, gint height, DetColor color)
{
  Key key = { (gchar *) text, (MAX (height, 1) + 1) & ~1, color };
  DetPicture *plate = g_hash_table_lookup (lettering->plates, &key);

  if (!plate) {
    plate = render_plate (lettering, &key);
    key.text = g_strdup (text);
    g_hash_table_insert (
        lettering->plates, g_memdup2 (&key, sizeof key), plate);
    lettering->n_pixels += (gsize) plate->width * plate->height;
  }
  return plate;
}

gint
det_lettering_draw (DetLettering *lettering, gint x, gint y, const gchar *text,
    gint height, DetColor plate)
{
  const DetPicture *source = find_plate (lettering, text, height, plate);

  det_drawing_copy (lettering->drawing, x, y, source);
  return source->width;
}

gint
det_lettering_measure (
    DetLettering *lettering, const gchar *text, gint height, DetColor plate)
{
  return find_plate (lettering, text, height, plate)->width;
}
