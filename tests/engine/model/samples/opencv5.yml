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
   SVMDetector: [ -4.5, -4.25, -4., -3.75, -3.5, -3.25, -3., -2.75, -2.5,
       -2.25, -2., -1.75, -1.5, -1.25, -1., -0.75, -0.5, -0.25, 0., 0.25,
       0.5, 0.75, 1., 1.25, 1.5, 1.75, 2., 2.25, 2.5, 2.75, 3., 3.25,
       3.5, 3.75, 4., 4.25, -1.5 ]
