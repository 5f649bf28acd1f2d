%YAML:1.0
---
# The cascade of haar.xml.
cascade:
   stageType: BOOST
   featureType: HAAR
   height: 20
   width: 24
   stages:
      -
         stageThreshold: -0.5
         weakClassifiers:
            -
               internalNodes: [ 0, -1, 0, 2.5e-01 ]
               leafValues: [ -1., 1. ]
      -
         stageThreshold: 0.75
         weakClassifiers:
            - { internalNodes:[ 2, 1, 1, 0.1, 0, -1, 0, 0.2,
                -2, -3, 1, 0.3 ], leafValues:[ 10, 11, 12, 13 ] }
   features:
      -
         rects:
            - [ 0, 0, 24, 20, -1. ]
            - [ 12, 0, 12, 20, 2. ]
      - rects: [ [ 8, 2, 6, 8, -1. ], [ 8, 2, 3, 4, 2. ], [ 7, 9, 3, 4, 2. ] ]
        tilted: 1
