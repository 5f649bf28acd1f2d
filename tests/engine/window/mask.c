/* The syntax and the meaning of masks. */

#include <string.h>

#include "engine/detect/mask.h"

static void
test_contains (void)
{
  /* An L, a triangle, and a hole in the L. */
  g_autoptr (DetMask) mask = det_mask_parse (
      "0,0; .2,0; .2,.8; 1,.8; 1,1; 0,1;|\t0.5 , 0 ;1,0;\r\n1,5e-1 |",
      "0,0.4; 0.2,0.4; 0.2,0.5; 0,0.5", NULL);
  g_autoptr (DetMask) blank = det_mask_parse (" ", NULL, NULL);

  g_assert_true (det_mask_contains (mask, (DetPoint){ 0.1, 0.1 }));
  g_assert_true (det_mask_contains (mask, (DetPoint){ 0.9, 0.9 }));
  g_assert_true (det_mask_contains (mask, (DetPoint){ 0.9, 0.3 }));
  g_assert_false (det_mask_contains (mask, (DetPoint){ 0.7, 0.3 }));
  g_assert_false (det_mask_contains (mask, (DetPoint){ 0.3, 0.7 }));
  g_assert_false (det_mask_contains (mask, (DetPoint){ 0.1, 0.45 }));
  g_assert_true (det_mask_contains (blank, (DetPoint){ 0.5, 0.5 }));
}

static void
assert_refused (const gchar *exclude, const gchar *cause)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (det_mask_parse (NULL, exclude, &error));
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
  if (!strstr (error->message, cause))
    g_error ("\"%s\" lacks \"%s\"", error->message, cause);
}

static void
test_refusals (void)
{
  g_autoptr (GString) large = g_string_new (NULL);

  assert_refused ("0,0; 1,1", "polygon 1 to exclude: it needs at least three");
  assert_refused ("0,0; 1,0; 1,1 | 0,0; .5,.5; 1,1", "polygon 2");
  assert_refused ("0,0; 640,0; 640,480", "\"640,0\" is outside the frame");
  assert_refused ("0,0; 1,0; nan,1", "\"nan,1\"");
  assert_refused ("0,0; 1,0; 0,5,0,5", "\"0,5,0,5\" has more than one comma");
  assert_refused ("0,0; 1,0; 1", "\"1\" is not a point");
  assert_refused ("0,0; 1,0; \xff", "is not a point");

  for (gint i = 0; i <= DET_MAX_MASK_POINTS / 3; i++)
    g_string_append (large, "0,0; 1,0; 1,1;");
  assert_refused (large->str, "limit of 1024 points");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/mask/contains", test_contains);
  g_test_add_func ("/mask/refusals", test_refusals);
  return g_test_run ();
}
