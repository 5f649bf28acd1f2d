%YAML 1.2
---
hog: !!opencv-object-detector-hog
   winSize: [ 16, 16 ]
   blockSize: [ 16, 16 ]
   blockStride: [ 8, 8 ]
   cellSize: [ 8, 8 ]
   nbins: 9
   derivAperture: 1
   winSigma: 4.
   histogramNormType: 0
   L2HysThreshold: 0.20000000000000001
   gammaCorrection: true
   nlevels: 64
   signedGradient: false
   SVMDetector: !!binary |
      MWYgICAgICAgICAgICAgICAgICAgICAgAACQwAAAiMAAAIDAAABwwAAAYMAAAFDA
      AABAwAAAMMAAACDAAAAQwAAAAMAAAOC/AADAvwAAoL8AAIC/AABAvwAAAL8AAIC+
      AAAAAAAAgD4AAAA/AABAPwAAgD8AAKA/AADAPwAA4D8AAABAAAAQQAAAIEAAADBA
      AABAQAAAUEAAAGBAAABwQAAAgEAAAIhAAADAvw==
