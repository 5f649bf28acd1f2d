"""Runs every RTSP line of the manual and of pipelines/ against a camera that also sends audio.

The camera is a server on loopback. The shell expands each line for a stand-in gst-launch-1.0,
which is this file again, and which plays until every element has been fed.

usage: [CAMERA_STARTS=N] camera-lines.py
"""

import importlib
import itertools
import os
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import support
from support import ROOT, run

try:
    import gi
    gi.require_version("Gst", "1.0")
    gi.require_version("GstRtspServer", "1.0")
    from gi.repository import GLib, Gst, GstRtspServer
except (ImportError, ValueError):
    support.skip("install python3-gi and gir1.2-gst-rtsp-server-1.0")

manual = importlib.import_module("launch-lines")

VIDEO = ("videotestsrc is-live=true ! video/x-raw,format=I420,width=160,height=128,framerate=5/1 "
         "! openh264enc gop-size=2 ! rtph264pay config-interval=-1 name=pay%d")
AUDIO = ("audiotestsrc is-live=true ! audio/x-raw,rate=8000,channels=1 "
         "! alawenc ! rtppcmapay name=pay%d")
LAYOUTS = {"audio-first": f"{AUDIO % 0} {VIDEO % 1}", "video-first": f"{VIDEO % 0} {AUDIO % 1}"}
BUFFERS = 5
PATIENCE_SECONDS = 60


def redirect(words):
    """Leaves nothing in the line that reaches beyond the test's camera."""
    in_broker_sink = False
    for word in words:
        in_broker_sink = in_broker_sink and "=" in word
        if word in ("autovideosink", "detectmqttsink"):
            in_broker_sink = word == "detectmqttsink"
            yield "fakesink"
        elif not in_broker_sink and not word.startswith("-"):
            yield re.sub(r"rtsp\w*://.*", os.environ["CAMERA"], word)


def hold_video_until_audio(source):
    """Forces the order in which a camera's streams are most likely to be mixed up."""
    audio_came = threading.Event()

    def hold(pad, info):
        return Gst.PadProbeReturn.OK if audio_came.is_set() else Gst.PadProbeReturn.DROP

    def on_pad(source, pad):
        if pad.get_current_caps().get_structure(0).get_string("media") == "audio":
            audio_came.set()

    def on_jitter_buffer(manager, jitter_buffer, session, ssrc):
        if session == int(os.environ["CAMERA"].endswith("audio-first")):
            jitter_buffer.get_static_pad("sink").add_probe(Gst.PadProbeType.BUFFER, hold)

    source.connect_after("pad-added", on_pad)
    source.connect("new-manager", lambda _, new: new.connect("new-jitterbuffer", on_jitter_buffer))


def lose_a_timestamp(decoder, pad):
    """As a parser does when a camera's first frames come in a burst."""
    frames = itertools.count()

    def strip(pad, info):
        if next(frames) == 1:
            info.get_buffer().pts = Gst.CLOCK_TIME_NONE
        return Gst.PadProbeReturn.OK

    pad.add_probe(Gst.PadProbeType.BUFFER, strip)


def list_elements(iterator):
    elements = []
    iterator.foreach(elements.append)
    return elements


def stand_in(words):
    Gst.init(None)
    pipeline = Gst.parse_launchv(list(redirect(words)))
    hungry = {}

    def count(pad, info):
        hungry[pad] -= 1
        return Gst.PadProbeReturn.OK if hungry[pad] else Gst.PadProbeReturn.REMOVE

    for element in list_elements(pipeline.iterate_elements()):
        if element.get_factory().get_name() == "rtspsrc":
            element.set_property("latency", 200)
            Gst.util_set_object_arg(element, "protocols", os.environ["PROTOCOL"])
            hold_video_until_audio(element)
        elif element.get_factory().get_name() == "decodebin":
            element.connect("pad-added", lose_a_timestamp)
        for pad in element.sinkpads:
            hungry[pad] = BUFFERS
            pad.add_probe(Gst.PadProbeType.BUFFER | Gst.PadProbeType.BUFFER_LIST, count)

    pipeline.set_state(Gst.State.PLAYING)
    outcome = "no frames came"
    for _ in range(PATIENCE_SECONDS * 10):
        if error := pipeline.get_bus().timed_pop_filtered(Gst.SECOND // 10, Gst.MessageType.ERROR):
            outcome = error.parse_error()[1]
            break
        if not any(hungry.values()):
            outcome = None
            break
    print(outcome or "played", file=sys.stderr, flush=True)
    # GStreamer 1.22's rtspsrc can deadlock when it is stopped.
    os._exit(bool(outcome))


class CameraLines(support.InFolder):
    @classmethod
    def setUpClass(cls):
        Gst.init(None)
        if not Gst.ElementFactory.find("openh264enc"):
            support.skip("the camera needs openh264enc: install gstreamer1.0-plugins-bad")
        cls.server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
        for name, layout in LAYOUTS.items():
            factory = GstRtspServer.RTSPMediaFactory()
            factory.set_launch(layout)
            cls.server.get_mount_points().add_factory(f"/{name}", factory)
        assert cls.server.attach(None)
        threading.Thread(target=GLib.MainLoop().run, daemon=True).start()

    def setUp(self):
        super().setUp()
        self.path = manual.install_stand_in(self.folder, __file__)

    def start(self, arguments, number):
        """Even starts are over UDP, and odd ones over TCP."""
        layout = list(LAYOUTS)[(number + number // 2) % 2]
        return run("bash", "-eo", "pipefail", *arguments, check=False, env={
            **os.environ, "PATH": self.path, "PROTOCOL": "tcp" if number % 2 else "udp",
            "CAMERA": f"rtsp://127.0.0.1:{self.server.get_bound_port()}/{layout}"})

    def test_lines(self):
        starts, ran = range(int(os.environ.get("CAMERA_STARTS", 2))), 0
        for place, text, arguments in manual.lines():
            if "rtspsrc" not in text:
                continue
            if element := manual.missing_option(text):
                print(f"SKIP: a line of {place.relative_to(ROOT)} needs {element}")
                continue
            if arguments[0] != "-c":
                arguments = [place, "rtsp://camera.example"]
            with self.subTest(place.relative_to(ROOT), line=text), ThreadPoolExecutor(2) as pool:
                for done in pool.map(lambda number: self.start(arguments, number), starts):
                    self.assertEqual(done.returncode, 0, done.stderr)
                    self.assertIn("played", done.stderr)
                ran += 1
        self.assertGreater(ran, 0)

    def test_a_line_that_takes_any_stream_fails(self):
        line = "gst-launch-1.0 rtspsrc location=rtsp://a ! decodebin ! cudahog ! fakesink"
        self.assertIn("not-linked", self.start(["-c", line], 0).stderr)


if __name__ == "__main__":
    stand_in(sys.argv[2:]) if sys.argv[1:2] == ["--stand-in"] else support.main()
