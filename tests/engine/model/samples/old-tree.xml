<?xml version="1.0"?>
<!-- Made up: stage 0, then either 1 and one of 3 and 4, or else 2. -->
<opencv_storage>
<any_name type_id="opencv-haar-classifier">
  <size>8 6</size>
  <stages>
    <_>
      <trees>
        <_>
          <_>
            <feature><rects><_>0 0 8 6 -1.</_><_>0 3 8 3 2.</_></rects></feature>
            <threshold>0.5</threshold>
            <left_val>10</left_val><right_val>-10</right_val></_></_></trees>
      <stage_threshold>0</stage_threshold>
      <parent>-1</parent><next>-1</next></_>
    <_>
      <trees>
        <_>
          <_>
            <feature><rects><_>0 0 8 6 -1.</_><_>0 3 8 3 2.</_></rects></feature>
            <threshold>0.5</threshold>
            <left_val>11</left_val><right_val>-11</right_val></_></_></trees>
      <stage_threshold>1</stage_threshold>
      <parent>0</parent><next>2</next></_>
    <_>
      <trees>
        <_>
          <_>
            <feature><rects><_>0 0 8 6 -1.</_><_>0 3 8 3 2.</_></rects></feature>
            <threshold>0.5</threshold>
            <left_val>12</left_val><right_node>1</right_node></_>
          <_>
            <feature><rects><_>0 0 8 6 -1.</_><_>0 3 8 3 2.</_></rects></feature>
            <threshold>0.5</threshold>
            <left_val>20</left_val><right_val>-20</right_val></_></_></trees>
      <stage_threshold>2</stage_threshold>
      <parent>0</parent><next>-1</next></_>
    <_>
      <trees>
        <_>
          <_>
            <feature><rects><_>0 0 8 6 -1.</_><_>0 3 8 3 2.</_></rects></feature>
            <threshold>0.5</threshold>
            <left_val>13</left_val><right_val>-13</right_val></_></_></trees>
      <stage_threshold>3</stage_threshold>
      <parent>1</parent><next>4</next></_>
    <_>
      <trees>
        <_>
          <_>
            <feature><rects><_>0 0 8 6 -1.</_><_>0 3 8 3 2.</_></rects></feature>
            <threshold>0.5</threshold>
            <left_val>14</left_val><right_val>-14</right_val></_></_></trees>
      <stage_threshold>4</stage_threshold>
      <parent>1</parent><next>-1</next></_>
  </stages></any_name>
</opencv_storage>
