/* Stands in for the real table. models.py serves the file of "toy-net". */

#include "known-models.h"

const KnownModel known_models[] = {
  { .name = "inside", .finds = "cats", .terms = "Free.", .is_built_in = TRUE },
  { .name = "left-out", .finds = "dogs", .terms = "Free." },
  {
      .name = "toy-net",
      .finds = "toys",
      .terms = "Made up,\nin two lines.",
      /* No web address, so that a test without --mirror reaches nothing. */
      .folder_url = "authors://release",
      .published_name = "toy_net.onnx",
      .sha256 =
          "062af9ccd890ba3d067ca7150278bcc420069bd82f6e41161029303dfd6d661e",
      .size = 1024000,
  },
  { .name = NULL },
};
