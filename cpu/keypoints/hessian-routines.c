#include "cpu/keypoints/hessian-loops.h"
#include "cpu/keypoints/hessian-routines.h"

const DetHessianRoutines det_hessian_routines_plain = { integrate, respond,
  shortlist };
