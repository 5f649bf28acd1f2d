"""Runs cudadetect-site, and the servers that it talks to, on loopback."""

import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

PROGRAM = [os.environ["SITE_PROGRAM"], "--gst-plugin-load=" + os.environ["SITE_MOCK_CAMERA"]]
PATIENCE = 120
FACES = "detector=cudahaar\ndetector.model=lbpcascade_frontalface\ndetector.threads=1\n"
EVERYWHERE = "points=0,0; 1,0; 1,1; 0,1\n"

# Only our own program gets the environment that loads the plugin.
PLAIN = {name: value for name, value in os.environ.items() if name not in (
    "GST_PLUGIN_PATH", "GST_TRACERS", "GST_REGISTRY", "LD_PRELOAD")}


def skip(reason):
    print(f"SKIP: {reason}", flush=True)
    os._exit(77)  # unittest would turn sys.exit() into a failure.


def wait_until(condition, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def launch(line):
    subprocess.run(["gst-launch-1.0", "-q", *line.split()], env=PLAIN, check=True,
                   timeout=PATIENCE)


def make_faces(name, width=180, height=132, then="jpegenc ! avimux"):
    """A dozen frames with a face."""
    sample = Path(os.environ["DETECT_TEST_SAMPLES"], "Megamind.avi")
    if not sample.exists():
        skip("OpenCV's samples are missing: install opencv-doc")
    if not Path("sample.avi").exists():
        os.symlink(sample, "sample.avi")
    launch(f"filesrc location=sample.avi ! avidemux ! avdec_mpeg4 max-threads=1 ! videoscale "
           f"! video/x-raw,width={width},height={height} ! identity eos-after=13 ! {then} "
           f"! filesink location={name}")


def make_sideways_faces(name):
    """As a phone stores them. The muxer of GStreamer 1.22 cannot write that."""
    make_faces(name, 360, 264, "videoflip video-direction=90l ! jpegenc ! qtmux")
    data = bytearray(Path(name).read_bytes())
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, 0, 1 << 16, 0, -1 << 16, 0)
    Path(name).write_bytes(data)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def events_of(lines):
    return [event for line in lines for event in line.get("events", [])]


class Site:
    """Its output and its messages go to files."""

    def __init__(self, *options, **settings):
        with open("out", "wb") as out, open("err", "wb") as err:
            self.process = subprocess.Popen(
                [*PROGRAM, *options, "list"], **{"stdout": out, "stderr": err, **settings})

    def said(self):
        return Path("err").read_text(encoding="utf-8")

    def wait_for(self, words, times=1, patience=PATIENCE):
        wait_until(lambda: self.said().count(words) >= times or self.process.poll() is not None,
                   patience)
        assert self.said().count(words) >= times, self.said()[-3000:]

    def lines(self, camera=None):
        whole = Path("out").read_bytes().split(b"\n")[:-1]
        return [line for line in map(json.loads, whole) if camera in (None, line["source"])]

    def wait_for_more(self, camera):
        before = len(self.lines(camera))
        wait_until(lambda: len(self.lines(camera)) > before + 1)
        return self.lines(camera)[-1]

    def reload(self, text, answer="Reloaded"):
        before = self.said().count(answer)
        Path("list").write_text(text, encoding="utf-8")
        self.process.send_signal(signal.SIGHUP)
        self.wait_for(answer, before + 1)

    def wait(self):
        return self.process.wait(PATIENCE)

    def stop(self):
        self.process.terminate()
        return self.wait()


class Case(unittest.TestCase):
    """Runs in a fresh folder."""

    def setUp(self):
        folder = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, folder)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder)

    def adopt(self, process):
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def start(self, text, *options, **settings):
        Path("list").write_bytes(text if isinstance(text, bytes) else text.encode())
        site = Site(*options, **settings)
        self.adopt(site.process)
        return site

    def finish(self, text, *options, status=0, **settings):
        site = self.start(text, *options, **settings)
        self.assertEqual(site.wait(), status, site.said())
        return site

    def serve(self, video, *login):
        """Returns the port of an RTSP server."""
        server = self.adopt(subprocess.Popen(
            [sys.executable, Path(__file__).with_name("rtsp-server.py"), video, "0", *login],
            env=PLAIN, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        return int(server.stdout.readline() or
                   skip("install python3-gi and gir1.2-gst-rtsp-server-1.0"))


def main():
    if not shutil.which("gst-launch-1.0"):
        skip("install gstreamer1.0-tools")
    unittest.main()
