<?xml version="1.0"?>
<opencv_storage>
<hog type_id="opencv-object-detector-hog">
  <winSize>
    16 16</winSize>
  <blockSize>
    16 16</blockSize>
  <blockStride>
    8 8</blockStride>
  <cellSize>
    8 8</cellSize>
  <nbins>9</nbins>
  <derivAperture>1</derivAperture>
  <winSigma>4.</winSigma>
  <histogramNormType>0</histogramNormType>
  <L2HysThreshold>0.20000000000000001</L2HysThreshold>
  <gammaCorrection>1</gammaCorrection>
  <nlevels>64</nlevels>
  <signedGradient>0</signedGradient>
  <SVMDetector type_id="binary">
    MWYgICAgICAgICAgICAgICAgICAgICAgAACQwAAAiMAAAIDAAABwwAAAYMAAAFDA
    AABAwAAAMMAAACDAAAAQwAAAAMAAAOC/AADAvwAAoL8AAIC/AABAvwAAAL8AAIC+
    AAAAAAAAgD4AAAA/AABAPwAAgD8AAKA/AADAPwAA4D8AAABAAAAQQAAAIEAAADBA
    AABAQAAAUEAAAGBAAABwQAAAgEAAAIhAAADAvw==
    </SVMDetector></hog>
</opencv_storage>
