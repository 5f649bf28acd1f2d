"""Many RTSP cameras, and many hang-ups. SITE_CAMERAS and SITE_HANG_UPS set how many."""

import os
import re
import resource
import time
from pathlib import Path

import running
from running import wait_until

CAMERAS = int(os.environ.get("SITE_CAMERAS", 12))
HANG_UPS = int(os.environ.get("SITE_HANG_UPS", 60))
LOST = "lost, trying again"


def measure(site):
    """Its open files, threads and resident megabytes."""
    process = Path(f"/proc/{site.process.pid}")
    memory = int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]) // 1024
    return len(os.listdir(process / "fd")), len(os.listdir(process / "task")), memory


class Crowds(running.Case):
    def start_cameras(self, count, frames, rate, transports, *options, **settings):
        running.launch(
            f"videotestsrc num-buffers={frames} pattern=ball ! video/x-raw,format=I420,width=64,"
            f"height=64,framerate={rate}/1 ! jpegenc ! avimux ! filesink location=clip.avi")
        port = self.serve("clip.avi")
        return self.start("".join(
            f"[camera {i}]\nuri={transports[i % len(transports)]}://127.0.0.1:{port}/video\n"
            for i in range(count)), *options, **settings)

    def wait_for_all(self, site, count):
        before = len(site.lines())
        wait_until(lambda: len({line["source"] for line in site.lines()[before:]}) == count)

    def stop(self, site):
        started = time.monotonic()
        self.assertEqual(site.stop(), 0)
        print(f"It ended {time.monotonic() - started:.1f} s after SIGTERM")

    def test_cameras_run_under_a_low_soft_limit(self):
        """In proportion to 1,024 files for 200 cameras."""
        limit = (max(CAMERAS * 1024 // 200, 64), resource.getrlimit(resource.RLIMIT_NOFILE)[1])
        site = self.start_cameras(
            CAMERAS, 600, 2, ["rtsp"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limit))
        self.wait_for_all(site, CAMERAS)
        self.wait_for_all(site, CAMERAS)
        print(f"{CAMERAS} cameras: files, threads and MB", measure(site))
        self.assertGreater(measure(site)[0], limit[0])
        self.stop(site)

    def test_a_slow_decoder_loses_frames_and_not_time(self):
        site = self.start_cameras(
            1, 1800, 30, ["rtspt"], "--gst-plugin-load=" + os.environ["SITE_SLOW_DECODER"])

        def longest_gap():
            times = [line["pts"] for line in site.lines()]
            return max((after - before for before, after in zip(times, times[1:])), default=0)

        wait_until(lambda: longest_gap() > 1e9)
        site.wait_for(" dropped")
        self.assertNotIn(LOST, site.said())
        self.stop(site)

    def test_hang_ups_leave_nothing_behind(self):
        count = 20
        site = self.start_cameras(count, 4, 10, ["rtsp", "rtspt"])
        everyone = Path("list").read_text()
        readings = []

        for quarter in range(1, 5):
            site.wait_for(LOST, HANG_UPS * quarter // 4, running.PATIENCE + HANG_UPS)
            self.wait_for_all(site, count)
            readings.append(measure(site))
            print(site.said().count(LOST), "hang-ups: files, threads and MB", readings[-1])

        # Without the cameras, whatever is open has leaked.
        site.reload("[camera idle]\nuri=mock://good\n")
        wait_until(lambda: measure(site)[0] < 16)
        self.assertLess(readings[-1][2], readings[1][2] * 1.25 + 30)

        site.reload(everyone)
        self.wait_for_all(site, count)
        self.stop(site)


running.main()
