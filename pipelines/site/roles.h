/* The elements that a camera's keys describe. The key "ROLE.PROPERTY" sets a
 * property of the element in that role. */

#pragma once

#include "list.h"

/* In the order in which they scan a frame, and ended by NULL. */
extern const gchar *const detector_roles[];

/* The name of the element in @role, or NULL for a detector that is not set. */
const gchar *role_get_factory (const CameraEntry *entry, const gchar *role);

/* Returns a full reference. @gpu is for a detector, and -1 is the CPU. */
GstElement *role_make_element (
    const CameraEntry *entry, const gchar *role, gint gpu, GError **error);

/* The camera's keys for @role, sorted. They belong to @entry. */
GList *role_list_keys (const CameraEntry *entry, const gchar *role);

/* The text of a camera's zone file, or NULL if it is missing or has no group
 * yet. One that cannot be read gives "", and detectzones says why. */
gchar *role_read_zones (const CameraEntry *entry);

/* The text of the first error that waits on @bus. */
gchar *role_pop_error (GstBus *bus);
