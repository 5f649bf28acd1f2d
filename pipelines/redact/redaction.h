/* Redacts one file. */

#pragma once

#include "doubts.h"
#include "file-types.h"
#include "hiding-chain.h"
#include "output-file.h"
#include "progress-bar.h"

typedef struct {
  const HidingSettings *settings;
  const gchar *input;
  const FileType *input_type, *output_type;
  OutputFile *output; /* the caller commits it */
  ProgressBar *progress;
  Findings *findings;
  gboolean wants_doubts;
  GArray *doubts; /* then the result: Doubt, with pictures */
} Redaction;

gboolean redact_photo (Redaction *self, GError **error);
gboolean redact_video (Redaction *self, GError **error);
