#include "doubts.h"

#include "failure.h"

#define MAX_DOUBTS 24
#define N_SAMPLES 4
#define LEAST_SECONDS_APART 0.5
#define LONG_MISS_SECONDS 0.3
/* To be past the end of a cover, not on it. */
#define JUST_SECONDS 0.01

enum {
  SAMPLE,
  FAINT,
  MISSED,
  UNCOVERED
};

static void
clear_doubt (gpointer data)
{
  Doubt *doubt = data;

  g_free (doubt->reason);
  g_clear_pointer (&doubt->picture, g_bytes_unref);
}

/* Takes @reason. */
static Doubt *
add_doubt (GArray *doubts, gdouble seconds, guint urgency, gchar *reason)
{
  Doubt doubt = { .seconds = seconds, .urgency = urgency, .reason = reason };

  g_array_append_val (doubts, doubt);
  return &g_array_index (doubts, Doubt, doubts->len - 1);
}

static void
doubt_appearance (GArray *doubts, const Findings *findings, guint index)
{
  const Appearance *seen =
      &g_array_index (findings->appearances, Appearance, index);
  g_autofree gchar *label = make_printable (g_quark_to_string (seen->label));
  g_autofree gchar *name = g_strdup_printf ("%s %u", label, index + 1);
  gdouble before = seen->first_seen - findings->lead_seconds - JUST_SECONDS;
  gdouble after = seen->last_seen + findings->hold_seconds + JUST_SECONDS;

  if (seen->confidence < SURE_CONFIDENCE) {
    add_doubt (doubts, seen->surest_at, FAINT,
        g_strdup_printf ("Only faintly detected: %s", name));
    return;
  }
  if (before >= 0)
    add_doubt (doubts, before, UNCOVERED,
        g_strdup_printf ("Just before the cover of %s begins", name))
        ->takes_earlier_frame = TRUE;
  if (after <= findings->seconds)
    add_doubt (doubts, after, UNCOVERED,
        g_strdup_printf ("Just after the cover of %s ends", name));
  if (seen->longest_miss >= LONG_MISS_SECONDS)
    add_doubt (doubts, seen->missed_at, MISSED,
        g_strdup_printf ("Covered without being detected: %s", name));
}

static gint
compare_times (gconstpointer a, gconstpointer b)
{
  gdouble first = ((const Doubt *) a)->seconds;
  gdouble second = ((const Doubt *) b)->seconds;

  return (first > second) - (first < second);
}

static gint
compare_urgencies (gconstpointer a, gconstpointer b)
{
  return (gint) ((const Doubt *) b)->urgency -
      (gint) ((const Doubt *) a)->urgency;
}

static gboolean
has_one_near (const GArray *chosen, const Doubt *doubt, gdouble apart)
{
  for (guint i = 0; i < chosen->len; i++) {
    if (ABS (g_array_index (chosen, Doubt, i).seconds - doubt->seconds) < apart)
      return TRUE;
  }
  return FALSE;
}

GArray *
doubts_choose (const Findings *findings)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Doubt));
  GArray *chosen = g_array_new (FALSE, FALSE, sizeof (Doubt));
  gboolean is_empty = findings->appearances->len == 0;

  g_array_set_clear_func (all, clear_doubt);
  g_array_set_clear_func (chosen, clear_doubt);
  for (guint i = 0; i < findings->appearances->len; i++)
    doubt_appearance (all, findings, i);
  for (guint i = 0; i < N_SAMPLES; i++)
    add_doubt (all, findings->seconds * (i + 0.5) / N_SAMPLES,
        is_empty ? UNCOVERED : SAMPLE,
        g_strdup (is_empty ? "Nothing was found" : "No particular doubt"));
  g_array_sort (all, compare_urgencies);

  /* With many doubts, the start of a long video must not take every place. */
  gdouble apart = MAX (LEAST_SECONDS_APART,
      all->len > MAX_DOUBTS ? findings->seconds / MAX_DOUBTS / 1.5 : 0);

  for (guint i = 0; i < all->len && chosen->len < MAX_DOUBTS; i++) {
    Doubt *doubt = &g_array_index (all, Doubt, i);

    if (has_one_near (chosen, doubt, apart))
      continue;
    g_array_append_vals (chosen, doubt, 1);
    doubt->reason = NULL;
  }
  g_array_sort (chosen, compare_times);
  return chosen;
}
