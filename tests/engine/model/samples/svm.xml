<?xml version="1.0"?>
<opencv_storage>
<opencv_ml_svm>
  <svmType>C_SVC</svmType>
  <kernel><type>LINEAR</type></kernel>
  <class_labels type_id="opencv-matrix">
    <rows>2</rows><cols>1</cols><dt>i</dt>
    <data>-1 1</data></class_labels>
  <support_vectors>
    <_>
      2.25 2.125 2.0 1.875 1.75 1.625 1.5 1.375 1.25 1.125 1.0 0.875 0.75
      0.625 0.5 0.375 0.25 0.125 0.0 -0.125 -0.25 -0.375 -0.5 -0.625 -0.75
      -0.875 -1.0 -1.125 -1.25 -1.375 -1.5 -1.625 -1.75 -1.875 -2.0 -2.125</_>
    <_>
      -4.5 -4.25 -4.0 -3.75 -3.5 -3.25 -3.0 -2.75 -2.5 -2.25 -2.0 -1.75 -1.5
      -1.25 -1.0 -0.75 -0.5 -0.25 0.0 0.25 0.5 0.75 1.0 1.25 1.5 1.75 2.0 2.25
      2.5 2.75 3.0 3.25 3.5 3.75 4.0 4.25</_></support_vectors>
  <decision_functions>
    <_>
      <sv_count>2</sv_count>
      <rho>-1.5</rho>
      <alpha>1. 4.</alpha>
      <index>1 0</index></_></decision_functions></opencv_ml_svm>
</opencv_storage>
