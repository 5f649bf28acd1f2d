#include "known-models.h"

const KnownModel known_models[] = {
  {
      .name = "yunet",
      .finds = "faces, with five landmarks each",
      .terms = "BSD-3-Clause, by Shiqi Yu. It was trained on WIDER FACE,\n"
               "whose own terms are non-commercial; whether those reach\n"
               "the weights is unsettled.",
      .is_built_in = YUNET_IS_BUILT_IN,
  },
  {
      .name = "yolox-nano",
      .finds = "people, vehicles and the rest of COCO's 80 classes",
      .terms = "Apache-2.0, by Megvii.",
      .folder_url = "https://github.com/Megvii-BaseDetection/YOLOX/releases/"
                    "download/0.1.1rc0",
      .published_name = "yolox_nano.onnx",
      .sha256 =
          "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d",
      .size = 3659407,
  },
  { .name = NULL },
};
