#include <math.h>

#include "engine/zones/shapes.h"
#include "engine/zones/zones.h"

/* On a frame of 1000 x 1000, with boxes of 40 x 90: the margin is 15 pixels. */
#define DOOR "[line door]\npoints=0.5,0.8; 0.5,0.2\n"
#define YARD "[zone yard]\npoints=0.2,0.2; 0.6,0.2; 0.6,0.6; 0.2,0.6\n"

typedef struct {
  DetZones *zones;
  DetResults *results;
  GString *log;
  DetObject object; /* what the next frames hold */
  DetPoint foot;
} Site;

static void
set_up (Site *site, gconstpointer unused)
{
  *site = (Site){ det_zones_new (det_tally_new ()), det_results_new (),
    g_string_new (""),
    .object = { .label = g_quark_from_string ("person"), .track = 1 } };
}

static void
tear_down (Site *site, gconstpointer unused)
{
  det_zones_free (site->zones);
  det_results_free (site->results);
  g_string_free (site->log, TRUE);
}

static void
configure (Site *site, const gchar *config)
{
  g_autofree gchar *text = g_strdup (config);
  g_autoptr (GError) error = NULL;
  GArray *shapes = det_shapes_parse (text, &error);

  g_assert_no_error (error);
  det_zones_set_shapes (site->zones, shapes);
}

static void
step (Site *site)
{
  GArray *events = site->results->events;

  det_zones_update (site->zones, &det_zones_defaults, (DetSize){ 1000, 1000 },
      0.125, site->results);
  det_results_clear (site->results);
  det_zones_take_events (site->zones, events);
  for (guint i = 0; i < events->len; i++) {
    const DetEvent *event = &g_array_index (events, DetEvent, i);

    g_assert_cmpint (event->track, ==, site->object.track);
    g_string_append_printf (site->log, "%s %s;",
        g_quark_to_string (event->name),
        event->direction ? g_quark_to_string (event->direction)
                         : det_event_type_name (event->type));
  }
  det_results_clear (site->results);
}

static void
stand (Site *site, gdouble x, gdouble y, guint n_frames)
{
  site->foot = (DetPoint){ x, y };
  site->object.box = (DetBox){ lround (x) - 20, lround (y) - 90, 40, 90 };
  for (guint i = 0; i < n_frames; i++) {
    g_array_append_val (site->results->objects, site->object);
    step (site);
  }
}

static void
walk (Site *site, gdouble x, gdouble y)
{
  DetPoint from = site->foot;
  guint n = ceil (hypot (x - from.x, y - from.y) / 5);

  for (guint i = 1; i <= n; i++)
    stand (
        site, from.x + (x - from.x) * i / n, from.y + (y - from.y) * i / n, 1);
}

static void
jitter (Site *site, gdouble x, gdouble y)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (6);

  for (guint i = 0; i < 300; i++)
    stand (site, x + g_rand_int_range (random, -12, 13), y, 1);
}

static void
end_track (Site *site)
{
  DetEvent event = { DET_EVENT_TRACK_END, .track = site->object.track };

  g_array_append_val (site->results->events, event);
  step (site);
  site->object.track++;
}

static DetZoneStatus
status_of (const Site *site, guint index)
{
  g_autoptr (GArray) status =
      g_array_new (FALSE, FALSE, sizeof (DetZoneStatus));

  det_zones_get_status (site->zones, status);
  return g_array_index (status, DetZoneStatus, index);
}

/* Checks the events since the last check. */
#define expect(site, events) \
  G_STMT_START \
  { \
    g_assert_cmpstr ((site)->log->str, ==, events); \
    g_string_truncate ((site)->log, 0); \
  } \
  G_STMT_END

static void
test_directions (Site *site, gconstpointer unused)
{
  configure (site, DOOR "[line east]\npoints=0,0.9; 1,0.9");
  stand (site, 400, 500, 1);
  walk (site, 600, 500);
  expect (site, "door in;");
  walk (site, 400, 500);
  walk (site, 400, 950);
  expect (site, "door out;east in;");
  g_assert_cmpuint (status_of (site, 0).in, ==, 1);
  g_assert_cmpuint (status_of (site, 0).out, ==, 1);
  g_assert_cmpuint (status_of (site, 1).out, ==, 0);
}

static void
test_jitter_on_line (Site *site, gconstpointer unused)
{
  configure (site, DOOR);
  stand (site, 400, 500, 1);
  walk (site, 500, 500);
  jitter (site, 500, 500);
  walk (site, 600, 500);
  expect (site, "door in;");

  walk (site, 500, 500);
  jitter (site, 500, 500);
  stand (site, 505, 500, 3);
  end_track (site);
  expect (site, "door out;");

  jitter (site, 500, 500);
  end_track (site);
  expect (site, "");
}

static void
test_beyond_the_end (Site *site, gconstpointer unused)
{
  configure (site, DOOR);
  stand (site, 400, 803, 1);
  walk (site, 600, 803);
  walk (site, 600, 197);
  walk (site, 400, 197);
  walk (site, 400, 500);
  expect (site, "");
  walk (site, 600, 500);
  expect (site, "door in;");
}

static void
test_stray_box (Site *site, gconstpointer unused)
{
  configure (site, DOOR YARD);
  stand (site, 700, 400, 5);
  stand (site, 400, 400, 1);
  stand (site, 700, 400, 5);
  end_track (site);
  stand (site, 400, 400, 1);
  end_track (site);
  expect (site, "");
}

static void
test_predicted_boxes (Site *site, gconstpointer unused)
{
  static const struct {
    gdouble last_seen, seen_again;
    const gchar *events;
  } cases[] = { { 490, 490, "" }, { 490, 600, "door in;" },
    { 490, 0, "door in;" }, { 450, 0, "" } };

  configure (site, DOOR);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    stand (site, 400, 500, 1);
    walk (site, cases[i].last_seen, 500);
    site->object.predicted = TRUE;
    walk (site, 600, 500);
    expect (site, "");
    site->object.predicted = FALSE;
    if (cases[i].seen_again)
      stand (site, cases[i].seen_again, 500, 2);
    end_track (site);
    expect (site, cases[i].events);
  }
}

static void
test_concave_zone (Site *site, gconstpointer unused)
{
  configure (site,
      "[zone u]\npoints=.2,.2; .3,.2; .3,.7; .6,.7; .6,.2; .7,.2; .7,.8; "
      ".2,.8");
  stand (site, 450, 100, 1);
  walk (site, 450, 500);
  expect (site, "");
  walk (site, 650, 500);
  expect (site, "u zone-enter;");
  g_assert_cmpuint (status_of (site, 0).occupancy, ==, 1);
  walk (site, 100, 500);
  expect (site, "u zone-leave;u zone-enter;u zone-leave;");
  g_assert_cmpuint (status_of (site, 0).occupancy, ==, 0);
}

static void
test_jitter_on_outline (Site *site, gconstpointer unused)
{
  configure (site, YARD);
  jitter (site, 600, 400);
  expect (site, "yard zone-enter;");
}

static void
test_edge_of_frame (Site *site, gconstpointer unused)
{
  configure (
      site, "[line l]\npoints=.5,1; .5,0\n[zone z]\npoints=0,0; 1,0; 1,1; 0,1");
  stand (site, 400, 1000, 2);
  walk (site, 600, 1010);
  expect (site, "z zone-enter;l in;");
}

static void
test_loitering (Site *site, gconstpointer unused)
{
  configure (site, YARD "loiter-seconds=2");
  for (guint stay = 0; stay < 2; stay++) {
    stand (site, 400, 400, 17);
    expect (site, "yard zone-enter;");
    stand (site, 400, 400, 1);
    expect (site, "yard loiter;");
    stand (site, 400, 400, 100);
    stand (site, 900, 400, 2);
    expect (site, "yard zone-leave;");
  }
}

static void
test_labels (Site *site, gconstpointer unused)
{
  configure (site, DOOR "labels=car\n" YARD "labels=car, PERSON");
  stand (site, 400, 400, 2);
  walk (site, 700, 400);
  expect (site, "yard zone-enter;yard zone-leave;");
}

static void
test_track_stops (Site *site, gconstpointer unused)
{
  configure (site, YARD);
  stand (site, 400, 400, 2);
  end_track (site);
  expect (site, "yard zone-enter;yard zone-leave;");

  stand (site, 400, 400, 2);
  for (guint i = 0; i < 40; i++)
    step (site);
  expect (site, "yard zone-enter;");
  step (site);
  expect (site, "yard zone-leave;");
}

static void
test_new_shapes (Site *site, gconstpointer unused)
{
  configure (site, DOOR YARD);
  stand (site, 400, 400, 2);
  walk (site, 550, 400);
  expect (site, "yard zone-enter;door in;");

  /* The line jumps over the object, which has not crossed it. */
  configure (site, YARD "[line DOOR]\npoints=0.7,0.8; 0.7,0.2");
  stand (site, 550, 400, 5);
  expect (site, "");
  g_assert_cmpuint (status_of (site, 0).occupancy, ==, 1);
  g_assert_cmpuint (status_of (site, 1).in, ==, 1);

  configure (site, DOOR);
  stand (site, 550, 400, 1);
  expect (site, "yard zone-leave;");
  configure (site, YARD);
  g_assert_cmpuint (status_of (site, 0).in, ==, 1);
  g_assert_cmpuint (status_of (site, 0).occupancy, ==, 0);
}

/* Wherever an object walks, ins and outs alternate, and their difference says
 * which side it is on. */
static void
test_random_walks (Site *site, gconstpointer unused)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);

  configure (site, "[line l]\npoints=0,1; 1,0\n" YARD);
  stand (site, 50, 50, 1);
  for (guint i = 0; i < 2000; i++) {
    gdouble x = g_rand_int_range (random, 1, 1000),
            y = g_rand_int_range (random, 1, 1000);
    gdouble outside = MAX (fabs (x - 400), fabs (y - 400)) - 200;
    DetZoneStatus line, zone;

    walk (site, x, y);
    stand (site, x, y, 1);
    line = status_of (site, 0);
    zone = status_of (site, 1);
    g_assert_cmpuint (line.in - line.out, <=, 1);
    g_assert_cmpuint (zone.in - zone.out, ==, zone.occupancy);
    if (fabs (x + y - 1000) > 25)
      g_assert_cmpuint (line.in - line.out, ==, x + y > 1000);
    if (outside < 0 || outside > 15)
      g_assert_cmpuint (zone.occupancy, ==, outside < 0);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#define ADD(name) \
  g_test_add ("/zones/" #name, Site, NULL, set_up, test_##name, tear_down)
  ADD (directions);
  ADD (jitter_on_line);
  ADD (beyond_the_end);
  ADD (stray_box);
  ADD (predicted_boxes);
  ADD (concave_zone);
  ADD (jitter_on_outline);
  ADD (edge_of_frame);
  ADD (loitering);
  ADD (labels);
  ADD (track_stops);
  ADD (new_shapes);
  ADD (random_walks);
  return g_test_run ();
}
