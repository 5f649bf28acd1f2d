/* The cameras that the program runs, kept in step with the list. */

#pragma once

#include "camera.h"

typedef struct Roster Roster;

/* @gpus and @recorder must last. */
Roster *roster_new (GPtrArray *gpus, Recorder *recorder, gboolean is_shown);

/* Only once it is idle. */
void roster_free (Roster *self);

/* These two are for any thread, and the rest for one. They return references.
 */
GPtrArray *roster_get_cameras (Roster *self);
Camera *roster_find (Roster *self, const gchar *name);

/* Makes the cameras those of @own, and leaves those alone that have not
 * changed. The others among @all are another shard's. Returns how many cameras
 * are new, changed or gone. */
guint roster_update (Roster *self, const GPtrArray *own, const GPtrArray *all);

/* Starts the new cameras, once those that they replace are out of their way. */
void roster_tend (Roster *self);

/* Returns how long that may take. */
GTimeSpan roster_ask_to_stop (Roster *self);

/* Whether no camera runs, or waits to. */
gboolean roster_is_idle (Roster *self);
gboolean roster_has_failures (Roster *self);

/* Those that are gone from the list, but have not stopped. */
guint roster_count_leaving (const Roster *self);

/* Of the running cameras, or of all. */
void roster_print_rates (Roster *self, gboolean of_all);
