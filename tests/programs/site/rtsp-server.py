"""Serves a video file on loopback, and prints the port. usage: rtsp-server.py VIDEO PORT"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch("filesrc name=file ! avidemux ! rtpjpegpay name=pay0")
factory.connect(
    "media-configure",
    lambda _, media: media.get_element().get_by_name("file").set_property("location", sys.argv[1]),
)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=sys.argv[2])
server.get_mount_points().add_factory("/video", factory)
assert server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
