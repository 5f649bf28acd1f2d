#include "config.h"

#include "engine/draw/lettering.h"

#include "engine/device/conversion.h"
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
  DetOrientation orientation;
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
new_picture (DetPicture shape)
{
  gsize size = det_picture_lay_out (&shape, NULL);
  guint8 *block = g_malloc (sizeof shape + size);

  /* Some readers take the unused byte of RGBx for alpha. */
  memset (block + sizeof shape, 0xff, size);
  det_picture_lay_out (&shape, block + sizeof shape);
  return memcpy (block, &shape, sizeof shape);
}

/* The text as it must be stored to read upright, for g_free(). */
static DetPicture *
render_stored_mask (DetLettering *lettering, const Key *key)
{
  g_autofree gchar *text = make_printable (key->text);
  DetPlane mask = render_mask (lettering, text, key->height);
  DetPicture upright = det_picture_of_gray (&mask, DET_MEMORY_HOST);
  DetConversion turning = det_conversion_plan (
      &upright, det_orientation_invert (lettering->orientation), NULL, FALSE);
  DetPicture *stored = new_picture (turning.target);

  turning.target = *stored;
  if (mask.width > 0)
    lettering->host->ops->convert (lettering->host, &turning, &upright);
  g_free (mask.data);
  return stored;
}

static gint
align (const DetLettering *lettering, gint length)
{
  gint unit = det_drawing_alignment (lettering->drawing);

  return det_divide_up (length, unit) * unit;
}

static DetPicture *
render_plate (DetLettering *lettering, const Key *key)
{
  DetOrientation turn = lettering->orientation;
  g_autoptr (DetDrawing) drawing = det_drawing_new ();
  g_autofree DetPicture *mask = render_stored_mask (lettering, key);
  DetSize text =
      det_size_to_upright ((DetSize){ mask->width, mask->height }, turn);
  gint padding = key->height / 6;
  DetSize size = det_size_to_upright (
      (DetSize){ align (lettering, text.width + 2 * padding), key->height },
      turn);
  DetBox place = det_box_to_stored (
      (DetBox){ padding, 0, text.width, text.height }, turn, size);
  DetPicture *plate = new_picture ((DetPicture){ .format = lettering->format,
      .width = size.width,
      .height = size.height });
  DetColor color = key->color;
  guint8 gray =
      det_luma_from_rgb (color.red, color.green, color.blue) > 128 ? 0 : 255;
  DetInk inks[DET_LAYER_LEVELS];

  det_drawing_begin (drawing, &plate->format, size.width, size.height);
  det_drawing_fill (drawing, (DetBox){ 0, 0, size.width, size.height }, color);
  for (gint i = 0; i < DET_LAYER_LEVELS; i++)
    inks[i] = det_drawing_ink (drawing, (DetColor){ gray, gray, gray, i });
  for (gint x = 0; x < place.width; x += DET_MAX_LAYER_SIDE) {
    DetBox box = { place.x + x, place.y,
      MIN (place.width - x, DET_MAX_LAYER_SIDE), place.height };

    det_drawing_layer (drawing, box,
        (DetDrawnLayer){
            { mask->planes[0] + x, mask->strides[0], box.width, box.height },
            inks });
  }
  lettering->host->ops->draw (lettering->host, drawing, plate, NULL);
  return plate;
}

void
det_lettering_begin (DetLettering *lettering, DetDrawing *drawing)
{
  lettering->drawing = drawing;
  if (!det_pixel_format_equal (&lettering->format, &drawing->format) ||
      lettering->orientation != drawing->orientation ||
      g_hash_table_size (lettering->plates) >= MAX_CACHED_PLATES ||
      lettering->n_pixels >= MAX_CACHED_PIXELS) {
    g_hash_table_remove_all (lettering->plates);
    lettering->n_pixels = 0;
    lettering->format = drawing->format;
    lettering->orientation = drawing->orientation;
  }
}

static const DetPicture *
find_plate (
    DetLettering *lettering, const gchar *text, gint height, DetColor color)
{
  Key key = { (gchar *) text, align (lettering, MAX (height, 1)), color };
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

static DetSize
upright_size (const DetLettering *lettering, const DetPicture *plate)
{
  return det_size_to_upright (
      (DetSize){ plate->width, plate->height }, lettering->orientation);
}

gint
det_lettering_draw (DetLettering *lettering, gint x, gint y, const gchar *text,
    gint height, DetColor plate)
{
  const DetPicture *source = find_plate (lettering, text, height, plate);
  DetSize size = upright_size (lettering, source);
  DetBox place = det_drawing_to_stored (
      lettering->drawing, (DetBox){ x, y, size.width, size.height });

  det_drawing_copy (lettering->drawing, place.x, place.y, source);
  return size.width;
}

gint
det_lettering_measure (
    DetLettering *lettering, const gchar *text, gint height, DetColor plate)
{
  return upright_size (lettering, find_plate (lettering, text, height, plate))
      .width;
}
