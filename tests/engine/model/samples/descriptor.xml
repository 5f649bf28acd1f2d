<?xml version="1.0"?>
<opencv_storage>
<any type_id="opencv-object-detector-hog">
  <winSize>16 16</winSize>
  <blockSize>16 16</blockSize>
  <blockStride>8 8</blockStride>
  <cellSize>8 8</cellSize>
  <nbins>9</nbins>
  <derivAperture>1</derivAperture>
  <winSigma>4.</winSigma>
  <histogramNormType>0</histogramNormType>
  <L2HysThreshold>2.0000000000000001e-01</L2HysThreshold>
  <gammaCorrection>1</gammaCorrection>
  <nlevels>64</nlevels>
  <signedGradient>0</signedGradient>
  <SVMDetector>
    -4.5 -4.25 -4.0 -3.75 -3.5 -3.25 -3.0 -2.75 -2.5 -2.25 -2.0 -1.75 -1.5
    -1.25 -1.0 -0.75 -0.5 -0.25 0.0 0.25 0.5 0.75 1.0 1.25 1.5 1.75 2.0 2.25
    2.5 2.75 3.0 3.25 3.5 3.75 4.0 4.25 -1.5
  </SVMDetector></any>
</opencv_storage>
