/* How many cores this process may use. */

#pragma once

#include <glib.h>

/* The lesser of its affinity mask and its control groups' quota. */
guint det_usable_cores (void);

/* That quota in cores, rounded up, or G_MAXUINT if there is none. @membership
 * is the text of /proc/self/cgroup, and @mount is where the groups are. */
guint det_cgroup_cores (const gchar *membership, const gchar *mount);
