/* The answer to each path. docs/dashboard.md describes them. */

#pragma once

#include "web-request.h"

/* These never wait. */
void web_get_cameras (WebRequest *request);
void web_get_health (WebRequest *request);
void web_get_metrics (WebRequest *request);

/* These wait for a camera or for the disk. */
void web_get_picture (WebRequest *request);
void web_get_events (WebRequest *request);
void web_get_snapshot (WebRequest *request);
void web_get_totals (WebRequest *request);
void web_get_totals_csv (WebRequest *request);
void web_get_zones (WebRequest *request);
void web_post_zones (WebRequest *request);
