/* A detectmqttsink that is pointed at a test's broker. */

#pragma once

#include "tests/support/broker.h"
#include "tests/support/harness.h"

/* Each test has a new one, which it has to start. */
extern Broker *broker;

/* Skips the program if there is no Mosquitto. */
void add_broker_fixture (TCase *tests);

/* @properties are as in a launch line, with "@" for the broker's folder. The
 * topic is "t" unless they say otherwise. */
Harness *new_sink (const gchar *properties);
Harness *start_sink (const gchar *properties);

/* These push the lines "frame N" and "event N". */
void push_frame_line (Harness *h, guint number);
void push_event_line (Harness *h, guint number);

/* Reads a count or a boolean. */
guint64 sink_count (Harness *h, const gchar *property);
