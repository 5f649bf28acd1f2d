#include "cpu/keypoints/hessian-loops.h"

const DetHessianRoutines det_hessian_routines_avx2 = { integrate, respond,
  shortlist };
