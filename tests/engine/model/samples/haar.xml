<?xml version="1.0"?>
<!-- Made up: a stump, then a tree whose nodes are not in the order of a walk. -->
<opencv_storage>
<cascade>
  <stageType>BOOST</stageType>
  <featureType>HAAR</featureType>
  <height>20</height>
  <width>24</width>
  <stages>
    <_>
      <stageThreshold>-0.5</stageThreshold>
      <weakClassifiers>
        <_>
          <internalNodes>0 -1 0 2.5e-01</internalNodes>
          <leafValues>-1. 1.</leafValues></_></weakClassifiers></_>
    <_>
      <stageThreshold>0.75</stageThreshold>
      <weakClassifiers>
        <_>
          <internalNodes>
            2 1 1 0.1
            0 -1 0 0.2 <!-- a comment among numbers -->
            -2 -3 1 0.3</internalNodes>
          <leafValues>10 11 12 13</leafValues></_></weakClassifiers></_></stages>
  <features>
    <_>
      <rects>
        <_>0 0 24 20 -1.</_>
        <_>12 0 12 20 2.</_></rects></_>
    <_>
      <rects>
        <_>8 2 6 8 -1.</_>
        <_>8 2 3 4 2.</_>
        <_>7 9 3 4 2.</_></rects>
      <tilted>1</tilted></_></features></cascade>
</opencv_storage>
