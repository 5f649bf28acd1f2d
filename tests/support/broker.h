/* A real Mosquitto on a free loopback port, and a subscriber to all its topics
 * whose session outlives restarts. */

#pragma once

#include <glib.h>

typedef struct {
  gchar *folder;
  guint port; /* for the element under test */
  guint subscriber_port;
  int reservations[2]; /* of the two ports */
  GPid pid;
  struct mosquitto *subscriber;
  gboolean answered;
  GQueue received; /* "topic payload" */
} Broker;

/* Skips the program if Mosquitto or OpenSSL's tool is missing. */
void broker_require (void);

/* The broker does not run until started, so that files can be made first. */
Broker *broker_new (void);
void broker_free (Broker *self);

/* @options configure the listener on `port`; paths in them are relative to the
 * broker's folder. NULL lets everyone in. */
void broker_start (Broker *self, const gchar *options);
void broker_stop (Broker *self, gint signal);

/* A frozen broker keeps its connections, and answers nothing. */
void broker_freeze (Broker *self);
void broker_thaw (Broker *self);

gchar *broker_path (const Broker *self, const gchar *name);
void broker_write_file (
    const Broker *self, const gchar *name, const gchar *text);

/* Runs a command line in the broker's folder. */
void broker_run (const Broker *self, const gchar *command);

/* Waits for the next message, and returns "topic payload". */
gchar *broker_receive (Broker *self);

/* Fails unless the next message is this text. */
void broker_expect (Broker *self, const gchar *format, ...)
    G_GNUC_PRINTF (2, 3);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Broker, broker_free)
