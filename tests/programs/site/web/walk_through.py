"""The manual's first steps with the real program, on a clip that is stored sideways."""

import csv
import os
import re
import signal
import subprocess
import unittest
from contextlib import contextmanager
from pathlib import Path

from browser import Browser
from served import PATIENCE, InFolder, skip, wait_until

try:
    import cv2
    import numpy as np
except ImportError:
    skip("install python3-opencv")

SAMPLE = Path(os.environ["DETECT_TEST_SAMPLES"], "Megamind.avi")


def write_clip():
    """Once it stands upright, a face moves to the right through its upper half."""
    film = cv2.VideoCapture(str(SAMPLE))
    portrait = [film.read()[1] for _ in range(5)][-1][80:400, 120:440]
    face = cv2.resize(portrait, (160, 160), interpolation=cv2.INTER_AREA)
    for index in range(30):
        frame = np.full((320, 400, 3), 128, np.uint8)
        frame[:160, index * 8:index * 8 + 160] = face
        cv2.imwrite(f"{index}.jpg", cv2.rotate(frame, cv2.ROTATE_90_COUNTERCLOCKWISE))
    subprocess.run("""gst-launch-1.0 -q multifilesrc location=%d.jpg caps=image/jpeg,framerate=10/1
        ! jpegdec ! jpegenc ! avimux ! filesink location=clip.avi""".split(),
                   check=True, timeout=PATIENCE)


class WalkThrough(InFolder):
    @contextmanager
    def site(self, *options):
        with open("log", "wb") as log, subprocess.Popen(
                [os.environ["SITE_PROGRAM"], "--listen=127.0.0.1:0", *options, "cameras.ini"],
                stdout=subprocess.DEVNULL, stderr=log) as site:
            try:
                yield wait_until(lambda: re.search(r"http://\S+/", Path("log").read_text()))[0]
            finally:
                site.send_signal(signal.SIGINT)
                self.assertEqual(site.wait(PATIENCE), 0)

    def test_a_drawn_line_is_counted(self):
        write_clip()
        Path("cameras.ini").write_text("[camera hall]\nuri=clip.avi\ndetector=cudahaar\n"
                                       "detector.orientation=90r\nzones.config=zones.ini\n")
        browser = Browser()
        self.addCleanup(browser.quit)

        with self.site() as url:
            browser.open(url)
            browser.wait_for_text("#state", "ended")
            browser.click("#edit")
            browser.draw("line", "upper", (.5, .55), (.5, .01))
            browser.draw("line", "lower", (.5, .99), (.5, .65))
            browser.save()

        with self.site("--history=history.db", "--snapshots=pictures") as url:
            browser.open(url)
            browser.wait_for_text("#events", "crossed upper, in")
            browser.wait_for_text("#state", "ended")
            browser.choose("#subject", "Line upper")
            browser.choose("#span", "7 day")
            browser.wait_for_text("#legend", "1 in")
            rows = list(csv.DictReader(browser.download_csv().splitlines()))
            self.assertEqual([sum(int(row[column] or 0) for row in rows)
                              for column in ("upper in", "upper out", "lower in")], [1, 0, 0])

            snapshot = browser.find("#events a").get_attribute("href")
            wait_until(lambda: browser.driver.get(snapshot) or browser.texts("img"))


if __name__ == "__main__":
    if not SAMPLE.exists():
        skip("OpenCV's samples are missing: install opencv-doc")
    unittest.main()
