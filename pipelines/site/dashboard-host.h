/* Answers the web server's questions about the cameras. */

#pragma once

#include "roster.h"

typedef struct {
  Roster *roster;
  gint healthy_until; /* atomic: the monotonic time, in seconds */
} DashboardHost;

/* @self must last as long as the server. */
Web *dashboard_host_serve (
    DashboardHost *self, const WebSettings *settings, GError **error);

/* The program is healthy as long as this is called again and again. */
void dashboard_host_note_health (DashboardHost *self);
