<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/cudadetect/page">
    <file>index.html</file>
    <file>page.css</file>
    <file>icon.svg</file>
    <file>camera.js</file>
    <file>chart.js</file>
    <file>dom.js</file>
    <file>draft.js</file>
    <file>editor.js</file>
    <file>events.js</file>
    <file>outlines.js</file>
    <file>overview.js</file>
    <file>page.js</file>
    <file>pictures.js</file>
    <file>server.js</file>
    <file>totals.js</file>
    <file>turns.js</file>
  </gresource>
</gresources>
