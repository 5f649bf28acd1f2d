/* The source of mock://KIND, a tiny live camera that misbehaves on request:
 *
 *   good           sends gray frames
 *   coded          sends video/x-mock, which needs a decoder
 *   hangs-at-start
 *   hangs-at-stop  ends its stream after two frames, and never stops
 *   bad-format     sends raw video that no element reads
 *   changes        has another format and shape every three frames
 *   too-large      sends, at its first start, a frame that detectors refuse
 */

#pragma once

#include <gst/gst.h>

#define MOCK_CAMERA_CAPS "format=GRAY8,width=64,height=64,framerate=10/1"

gboolean mock_camera_register (GstPlugin *plugin);
