#include "tests/support/suite.h"

#include <stdio.h>

static SRunner *runner;

/* Without a fork, the threads of a failed test still run, and the next
 * GST_END_TEST would wait for them for ever. */
static void
refuse_after_failure (void)
{
  fail_if (srunner_fork_status (runner) == CK_NOFORK &&
          srunner_ntests_failed (runner) > 0,
      "not run, because an earlier test failed");
}

int
suite_main (int argc, char **argv, void (*add_tests) (TCase *tests))
{
  test_backend_require ();
  gst_check_init (&argc, &argv);

  g_autofree gchar *name = g_path_get_basename (argv[0]);
  Suite *suite = suite_create (name);
  TCase *tests = tcase_create (test_backend_name ());

  suite_add_tcase (suite, tests);
  tcase_add_checked_fixture (tests, refuse_after_failure, temporary_clean_up);
  add_tests (tests);

  runner = srunner_create (suite);
  srunner_run_all (runner, CK_NORMAL);
  if (srunner_ntests_failed (runner) > 0) {
    /* exit() would wait for those threads too. */
    fflush (NULL);
    _Exit (EXIT_FAILURE);
  }
  srunner_free (runner);
  return EXIT_SUCCESS;
}

gboolean
suite_has_element (const gchar *name)
{
  g_autoptr (GstElementFactory) factory = gst_element_factory_find (name);

  if (!factory) {
    g_print ("SKIP: GStreamer has no %s here\n", name);
    /* Or every forked test would print it again. */
    fflush (stdout);
  }
  return factory != NULL;
}
