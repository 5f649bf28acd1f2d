<?xml version="1.0"?>
<!-- Made up: finds a bright square that fills the middle of the window. -->
<opencv_storage>
<cascade>
  <stageType>BOOST</stageType>
  <featureType>HAAR</featureType>
  <height>24</height>
  <width>24</width>
  <stages>
    <_>
      <stageThreshold>0</stageThreshold>
      <weakClassifiers>
        <_>
          <internalNodes>0 -1 0 1.3</internalNodes>
          <leafValues>-1 1</leafValues></_></weakClassifiers></_></stages>
  <features>
    <_>
      <rects>
        <_>0 0 24 24 -1.</_>
        <_>6 6 12 12 4.</_></rects></_></features></cascade>
</opencv_storage>
