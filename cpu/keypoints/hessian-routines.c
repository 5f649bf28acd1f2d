#include "cpu/keypoints/hessian-loops.h"

const DetHessianRoutines det_hessian_routines_plain = { integrate, respond,
  shortlist };
