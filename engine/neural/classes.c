#include "engine/neural/classes.h"

#include "engine/base/text.h"

#define MAX_NAMES_BYTES (1 << 20)
#define LIST_SEPARATORS ",;"

static const gchar *const coco_names[] = { "person", "bicycle", "car",
  "motorcycle", "airplane", "bus", "train", "truck", "boat", "traffic light",
  "fire hydrant", "stop sign", "parking meter", "bench", "bird", "cat", "dog",
  "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe", "backpack",
  "umbrella", "handbag", "tie", "suitcase", "frisbee", "skis", "snowboard",
  "sports ball", "kite", "baseball bat", "baseball glove", "skateboard",
  "surfboard", "tennis racket", "bottle", "wine glass", "cup", "fork", "knife",
  "spoon", "bowl", "banana", "apple", "sandwich", "orange", "broccoli",
  "carrot", "hot dog", "pizza", "donut", "cake", "chair", "couch",
  "potted plant", "bed", "dining table", "toilet", "tv", "laptop", "mouse",
  "remote", "keyboard", "cell phone", "microwave", "oven", "toaster", "sink",
  "refrigerator", "book", "clock", "vase", "scissors", "teddy bear",
  "hair drier", "toothbrush" };
G_STATIC_ASSERT (G_N_ELEMENTS (coco_names) == 80);

GStrv
det_classes_name (const DetNetwork *network, const gchar *only_name)
{
  guint count = network->heads.n_classes;
  GStrv labels = g_new0 (gchar *, count + 1);

  for (guint i = 0; i < count; i++) {
    if (network->class_names)
      labels[i] = g_strdup (network->class_names[i]);
    else if (count == G_N_ELEMENTS (coco_names))
      labels[i] = g_strdup (coco_names[i]);
    else if (count > 1)
      labels[i] = g_strdup_printf ("class-%u", i);
    else if (network->heads.family == DET_FAMILY_YUNET)
      labels[i] = g_strdup ("face");
    else
      labels[i] = g_strdup (only_name);
  }
  return labels;
}

/* The pieces of @text that are not blank, as valid UTF-8, without the spaces,
 * quotes and empty cells that editors and spreadsheets put around them. */
static GStrv
split_names (const gchar *text, const gchar *separators)
{
  g_autoptr (GRegex) wrapping =
      g_regex_new ("^[\\s\",;]++|(?<![\\s\",;])[\\s\",;]++$", 0, 0, NULL);
  g_autofree gchar *valid = g_utf8_make_valid (text, -1);
  g_auto (GStrv) pieces = g_strsplit_set (valid, separators, -1);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (gchar **piece = pieces; *piece; piece++) {
    g_autofree gchar *name =
        g_regex_replace_literal (wrapping, *piece, -1, 0, "", 0, NULL);

    if (name && *name)
      g_strv_builder_add (names, name);
  }
  return g_strv_builder_end (names);
}

/* Turns "0 person" or "0: person" into "person", if all lines count up so. */
static void
drop_numbers (GStrv names)
{
  g_autoptr (GRegex) number = g_regex_new ("^\\d+[\\s:,;\"]+", 0, 0, NULL);

  for (guint i = 0; names[i]; i++)
    if (!g_regex_match (number, names[i], 0, NULL) ||
        g_ascii_strtoull (names[i], NULL, 10) != i)
      return;
  for (guint i = 0; names[i]; i++) {
    g_autofree gchar *line = names[i];

    names[i] = g_regex_replace_literal (number, line, -1, 0, "", 0, NULL);
  }
}

static GStrv
read_names (const gchar *path, guint n_classes, GError **error)
{
  g_autofree gchar *text = det_text_read_file (path, MAX_NAMES_BYTES, error);

  if (!text)
    return NULL;

  g_auto (GStrv) lines = split_names (text, "\n");
  if (g_strv_length (lines) == 1 && n_classes > 1)
    return split_names (lines[0], LIST_SEPARATORS);
  drop_numbers (lines);
  return g_steal_pointer (&lines);
}

/* One word with a slash or a known ending is a path even if nothing is there,
 * so that a mistyped path does not become a class's name. */
static gboolean
is_path (const gchar *text)
{
  return g_file_test (text, G_FILE_TEST_IS_REGULAR) ||
      g_regex_match_simple ("^[^,;]*(/[^,;]*|\\.(txt|names|csv|ya?ml|json))$",
          text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

gboolean
det_classes_rename (const DetNetwork *network, const gchar *text,
    GQuark *labels, GError **error)
{
  gboolean from_file = is_path (text);
  guint n_classes = network->heads.n_classes;
  g_auto (GStrv) names = from_file ? read_names (text, n_classes, error)
                                   : split_names (text, LIST_SEPARATORS);

  if (!names)
    return FALSE;
  if (g_strv_length (names) != n_classes) {
    g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS,
        "class-names needs a name for each of the model's classes, which "
        "number %u, but has %u%s",
        n_classes, g_strv_length (names),
        from_file ? ". Write one a line, and nothing else" : "");
    if (from_file)
      det_error_name_file (error, text);
    return FALSE;
  }
  for (guint i = 0; names[i]; i++)
    labels[i] = g_quark_from_string (names[i]);
  return TRUE;
}

gboolean
det_classes_choose (const DetNetwork *network, const gchar *text,
    GQuark *labels, GError **error)
{
  g_auto (GStrv) wanted = split_names (text, LIST_SEPARATORS);
  g_autofree const gchar **known =
      g_new0 (const gchar *, network->heads.n_classes + 1);

  for (gint i = 0; i < network->heads.n_classes; i++)
    known[i] = g_quark_to_string (labels[i]);

  for (gchar **name = wanted; *name; name++) {
    if (!g_strv_contains (known, *name)) {
      g_autofree gchar *list = g_strjoinv (", ", (GStrv) known);

      g_set_error (error, DET_ERROR, DET_ERROR_SETTINGS,
          "the model has no class '%s'. Its labels are: %s", *name, list);
      return FALSE;
    }
  }
  for (guint i = 0; *wanted && known[i]; i++)
    if (!g_strv_contains ((const gchar *const *) wanted, known[i]))
      labels[i] = 0;
  return TRUE;
}
