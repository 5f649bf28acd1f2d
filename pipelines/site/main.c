/* Watches a site's cameras: detects, tracks, counts and publishes. */

#include <locale.h>

#include "config.h"
#include "console.h"
#include "service.h"

int
main (int argc, char **argv)
{
  g_auto (SiteOptions) options = { 0 };
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  gboolean ok = site_options_parse (&options, argc, argv, &error);

  console_open ();
  if (ok && options.version)
    g_print ("cudadetect-site " VERSION "\n");
  else if (ok)
    ok = (options.check ? service_check : service_run) (&options, &error);
  if (error)
    console_tell ("%s", error->message);
  console_flush ();
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
