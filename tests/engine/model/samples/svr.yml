%YAML:1.0
---
opencv_ml_svm:
   svmType: EPS_SVR
   kernel:
      type: LINEAR
   term_criteria: { epsilon:1.0000000000000000e-03, iterations:1000 }
   support_vectors:
      - [
          -4.5, -4.25, -4.0, -3.75, -3.5, -3.25, -3.0, -2.75, -2.5, -2.25,
          -2.0, -1.75, -1.5, -1.25, -1.0, -0.75, -0.5, -0.25, 0.0, 0.25, 0.5,
          0.75, 1.0, 1.25, 1.5, 1.75, 2.0, 2.25, 2.5, 2.75, 3.0, 3.25, 3.5,
          3.75, 4.0, 4.25 ]
   decision_functions:
      -
         sv_count: 1
         rho: 1.5
         alpha: [ 1. ]
