"""No camera, and no reader, holds up another camera or the exit; and the list reloads."""

import json
import os
import socket
import subprocess
import time
from pathlib import Path

import running
from running import EVERYWHERE, FACES, wait_until


def mocks(*kinds):
    return "".join(f"[camera {kind}]\nuri=mock://{kind}\n" for kind in kinds)


class StayingUp(running.Case):
    def test_bad_cameras_hold_up_nothing(self):
        site = self.start(
            mocks("hangs-at-start", "hangs-at-stop", "bad-format", "too-large", "coded", "good"))
        site.wait_for("hangs-at-stop: online again", 2)
        site.wait_for("bad-format: lost, trying again")
        site.wait_for("coded: lost, trying again")
        site.wait_for("too-large: online again")
        site.wait_for_more("too-large")
        site.wait_for_more("good")
        self.assertEqual(site.stop(), 0)
        self.assertNotIn("CRITICAL", site.said())

    def test_reconnection_backs_off(self):
        with socket.create_server(("127.0.0.1", 0)) as camera:
            camera.settimeout(running.PATIENCE)
            started = time.monotonic()
            self.start(f"[camera a]\nuri=rtspt://127.0.0.1:{camera.getsockname()[1]}/\n")
            for _ in range(4):
                with camera.accept()[0] as connection:
                    connection.settimeout(running.PATIENCE)
                    connection.recv(9999)
                    connection.sendall(b"RTSP/1.0 404 Not Found\r\nCSeq: 1\r\n\r\n")
                    while connection.recv(9999):
                        pass
            # A slow machine only makes it longer.
            self.assertGreater(time.monotonic() - started, 0.5 + 1.5 + 3.5)

    def test_format_and_shape_may_change(self):
        site = self.start(mocks("changes"))
        wait_until(lambda: len(site.lines()) >= 24)
        self.assertEqual(site.stop(), 0)
        self.assertNotIn("lost", site.said())
        self.assertNotIn("WARNING", site.said())
        self.assertEqual({line["width"] for line in site.lines()}, {32, 48, 64})

    def test_files_without_video_fail_alone(self):
        running.make_faces("good.avi")
        running.launch("audiotestsrc num-buffers=2 ! wavenc ! filesink location=sound.wav")
        Path("empty.mp4").touch()
        Path("text.mp4").write_text("This is no video.\n" * 100)
        names = ["sound.wav", "empty.mp4", "text.mp4", "absent.mp4", "."]
        site = self.finish(
            "".join(f"[camera {name}]\nuri={name}\n" for name in names + ["good.avi"]), status=1)
        self.assertGreaterEqual(len(site.lines("good.avi")), 12)
        for name in names:
            self.assertIn(f"{name}: failed: ", site.said())

    def start_with_long_lines(self, **settings):
        running.launch("videotestsrc num-buffers=150 ! video/x-raw,width=32,height=32 "
                       "! jpegenc ! avimux ! filesink location=clip.avi")
        Path("zones.ini").write_text(
            "".join(f"[zone {'bay ' * 10}{i}]\n{EVERYWHERE}" for i in range(100)))
        return self.start("[defaults]\nuri=clip.avi\nzones.config=zones.ini\n"
                          "[camera a]\n[camera b]\n" + settings.pop("more", ""),
                          stdout=subprocess.PIPE, **settings)

    def test_long_lines_stay_whole(self):
        site = self.start_with_long_lines(stderr=subprocess.STDOUT)
        output = site.process.communicate(timeout=running.PATIENCE)[0].splitlines()
        self.assertEqual(len([json.loads(line) for line in output if b"{" in line]), 300)

    def test_a_blocked_reader_holds_up_only_files(self):
        site = self.start_with_long_lines(more=mocks("hangs-at-stop"))
        site.wait_for("hangs-at-stop: online again", 2)
        self.assertEqual(site.stop(), 0)
        self.assertIn("has not taken the last", site.said())

    def test_a_reader_that_leaves_is_an_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        site = self.finish(mocks("good"), stdout=writer, status=1)
        os.close(writer)
        self.assertIn("good: failed: Cannot write to the standard output", site.said())

    def test_systemd_is_told(self):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.bind("notify")
            systemd.settimeout(running.PATIENCE)
            site = self.start(mocks("good"), env={
                **os.environ, "NOTIFY_SOCKET": os.path.abspath("notify"),
                "WATCHDOG_USEC": "60000000"})
            self.assertEqual([systemd.recv(99) for _ in range(3)],
                             [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"])
            site.process.terminate()
            wait_until(lambda: systemd.recv(99) == b"STOPPING=1")
            self.assertEqual(site.wait(), 0)

    def test_a_reload_touches_only_what_changed(self):
        Path("zones.ini").write_text("# Nothing yet.\n")
        start = "[defaults]\nuri=mock://good\n[camera same]\nzones.config=zones.ini\n"
        site = self.start(start + "[camera changed]\n[camera gone]\n")
        for camera in ("same", "changed", "gone"):
            self.assertNotIn("zones", site.wait_for_more(camera))

        site.reload(start + "[camera new]\nurl=mock://good\n", "The old list stays in use")
        site.wait_for_more("gone")

        Path("zones.ini").write_text("[zone yard]\n" + EVERYWHERE)
        new = "# Lines move.\n" + start + "[camera new]\n[camera changed]\ntrack.max-age=2\n"
        site.reload(new)
        self.assertIn("3 new, changed or gone", site.said())
        site.wait_for_more("new")
        n_gone = len(site.lines("gone"))
        for text, names in ((None, ["yard"]), ("[zone hall]\n" + EVERYWHERE, ["hall"]), ("", [])):
            if text is not None:
                Path("zones.ini").write_text(text)
                site.reload(new)
            wait_until(lambda: names == [
                zone["name"] for zone in site.wait_for_more("same").get("zones", [])])
        site.wait_for_more("changed")
        self.assertEqual(site.stop(), 0)

        def starts(camera):
            return [line["frame"] for line in site.lines(camera)].count(0)

        self.assertEqual([starts(name) for name in ("same", "changed", "new")], [1, 2, 1])
        self.assertEqual(len(site.lines("gone")), n_gone)

    def test_several_detectors_take_any_shape(self):
        running.make_faces("plain.avi", 360, 264)
        running.make_faces("narrow.mkv", 180, 264, "jpegenc ! matroskamux")
        running.make_faces("packed.mov", 360, 264,
                           "videoconvert ! video/x-raw,format=v210 ! qtmux")
        running.make_sideways_faces("turned.mov")
        second = "cudacnn" if os.environ["SITE_HAS_CNN"] == "true" else "cudahaar"
        widths = {"plain.avi": 360, "narrow.mkv": 180, "packed.mov": 360, "turned.mov": 264}
        site = self.finish(
            f"[defaults]\n{FACES}detector2={second}\ndetector2.label=head\n" +
            "".join(f"[camera {name}]\nuri={name}\n" for name in widths))

        def last_box(name):
            line = site.lines(name)[-1]
            self.assertEqual(line["width"], widths[name])
            self.assertLessEqual({"face", "head"}, {box["label"] for box in line["objects"]}, name)
            return max((box for box in line["objects"] if box["label"] == "face"),
                       key=lambda box: box["h"])

        boxes = {name: last_box(name) for name in widths}
        for key in "xw":
            self.assertAlmostEqual(2 * boxes["narrow.mkv"][key], boxes["plain.avi"][key], delta=10)


running.main()
