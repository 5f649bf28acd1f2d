#include "config.h"

#include "engine/draw/lettering.h"

#include <string.h>

#include "engine/draw/font.h"
#include "engine/device/luma.h"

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
  DetCanvasFormat format;
  GHashTable *plates; /* from Key to DetCanvas */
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
det_lettering_new (void)
{
  DetLettering *lettering = g_new0 (DetLettering, 1);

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
  /* Not sooner, since reading the system's fonts takes a while. */
  if (!lettering->font_sought)
    lettering->font = det_system_font_new ();
  lettering->font_sought = TRUE;
  if (lettering->font)
    return det_system_font_render (lettering->font, text, height);
#endif
  return det_stroke_font_render (text, height);
}

static DetCanvas *
render_plate (DetLettering *lettering, const Key *key)
{
  g_autofree gchar *text = make_printable (key->text);
  DetPlane mask = render_mask (lettering, text, key->height);
  g_autofree DetColor *row = g_new (DetColor, mask.width);
  gint padding = key->height / 6;
  DetCanvas *plate = det_canvas_new (
      &lettering->format, (mask.width + 2 * padding + 1) & ~1, key->height);
  DetColor color = key->color;
  guint8 ink =
      det_luma_from_rgb (color.red, color.green, color.blue) > 128 ? 0 : 255;

  color.alpha = 255;
  det_canvas_fill (plate, (DetBox){ 0, 0, plate->width, plate->height }, color);
  for (gint y = 0; y < mask.height; y++) {
    for (gint x = 0; x < mask.width; x++)
      row[x] = (DetColor){ ink, ink, ink, mask.data[y * mask.stride + x] };
    det_canvas_blend_row (plate, padding, y, row, mask.width);
  }
  g_free (mask.data);
  return plate;
}

static const DetCanvas *
find_plate (DetLettering *lettering, const DetCanvas *canvas, const gchar *text,
    gint height, DetColor color)
{
  Key key = { (gchar *) text, (MAX (height, 1) + 1) & ~1, color };
  DetCanvas *plate;

  if (memcmp (&lettering->format, &canvas->format, sizeof canvas->format) !=
          0 ||
      g_hash_table_size (lettering->plates) >= MAX_CACHED_PLATES ||
      lettering->n_pixels >= MAX_CACHED_PIXELS) {
    g_hash_table_remove_all (lettering->plates);
    lettering->n_pixels = 0;
    lettering->format = canvas->format;
  }

  plate = g_hash_table_lookup (lettering->plates, &key);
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
det_lettering_draw (DetLettering *lettering, const DetCanvas *canvas, gint x,
    gint y, const gchar *text, gint height, DetColor plate)
{
  const DetCanvas *source = find_plate (lettering, canvas, text, height, plate);

  det_canvas_copy (canvas, x, y, source);
  return source->width;
}

gint
det_lettering_measure (DetLettering *lettering, const DetCanvas *canvas,
    const gchar *text, gint height, DetColor plate)
{
  return find_plate (lettering, canvas, text, height, plate)->width;
}
