"""Serves a video file on loopback as /video, and prints the port.

usage: rtsp-server.py VIDEO PORT [USER PASSWORD]

VIDEO is Motion JPEG in AVI, or H.264 in Matroska. Each client gets it from its start, and is
hung up on at its end.
"""

import resource
import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

video, port, *login = sys.argv[1:]
resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch("filesrc name=file ! " + (
    "avidemux ! rtpjpegpay name=pay0" if video.endswith(".avi") else
    "matroskademux ! h264parse ! rtph264pay name=pay0"))
factory.connect(
    "media-configure",
    lambda _, media: media.get_element().get_by_name("file").set_property("location", video),
)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port, backlog=256)
if login:
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", "viewer")
    auth = GstRtspServer.RTSPAuth()
    auth.add_basic(GstRtspServer.RTSPAuth.make_basic(*login), token)
    server.set_auth(auth)
    factory.add_role_from_structure(Gst.Structure.new_from_string(
        "viewer, media.factory.access=true, media.factory.construct=true"))
server.get_mount_points().add_factory("/video", factory)
assert server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
