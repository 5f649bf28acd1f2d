"""Runs the manual's recipe for a HOG model, on made-up pictures of a triangular sign."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import cv2
    import numpy as np
except ImportError:
    print("SKIP: install python3-opencv")
    sys.exit(77)

ROOT = Path(__file__).resolve().parents[3]
RECIPE = re.search(r"^```sh\n(pipelines/train-hog(?s:.*?))^```",
                   (ROOT / "docs/own-objects.md").read_text("utf-8"), re.MULTILINE)[1]
random = np.random.default_rng(1)


def clutter(width, height):
    picture = np.full((height, width), random.integers(60, 140), np.uint8)
    for _ in range(width * height // 1500):
        x, y, size, gray = map(int, random.integers((width, height, 30, 200)))
        cv2.circle(picture, (x, y), size, gray, int(random.choice((-1, 3))))
        x, y, size, gray = map(int, random.integers((width, height, 60, 200)))
        cv2.rectangle(picture, (x, y), (x + size, y + size // 2), gray, -1)
    return picture


def draw_sign(picture, x, y, side):
    corners = np.array([(0.5, 0), (1, 1), (0, 1)]) + random.normal(0, 0.015, (3, 2))
    outline = [np.int32(corners * side + (x, y))]
    cv2.fillPoly(picture, outline, int(random.integers(215, 255)), cv2.LINE_AA)
    cv2.polylines(picture, outline, True, 20, side // 14, cv2.LINE_AA)
    return picture


class OwnHog(unittest.TestCase):
    def setUp(self):
        folder = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, folder)
        os.chdir(folder)
        os.symlink(ROOT / "pipelines", "pipelines")
        os.mkdir("objects")
        os.mkdir("backgrounds")

    def run_recipe(self):
        return subprocess.run(["bash", "-ec", RECIPE], capture_output=True, text=True)

    def test_the_model_finds_signs_and_nothing_else(self):
        for number in range(100):
            cv2.imwrite(f"objects/{number}.png", draw_sign(clutter(96, 96), 12, 12, 72))
        for number in range(8):
            cv2.imwrite(f"backgrounds/{number}.jpg", clutter(320, 240))
        Path("objects/Thumbs.db").write_text("no picture")
        signs, street = [(40, 50, 44), (200, 180, 70), (330, 40, 110)], clutter(480, 320)
        for sign in signs:
            draw_sign(street, *sign)
        cv2.imwrite("street.jpg", street)

        done = self.run_recipe()
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("Thumbs.db", done.stderr)
        found = sorted(json.loads(done.stdout.splitlines()[-1])["objects"], key=lambda o: o["x"])
        self.assertEqual([box["label"] for box in found], ["sign"] * len(signs), found)
        for box, (x, y, side) in zip(found, signs):
            for key, expected in zip("xywh", (x, y, side, side)):
                self.assertAlmostEqual(box[key], expected, delta=side / 5, msg=box)

        done = subprocess.run(
            "gst-launch-1.0 -q filesrc location=street.jpg ! jpegdec ! imagefreeze num-buffers=6 "
            "! cudahog model=sign.yml ! detecttrack ! detectjson ! fdsink".split(),
            capture_output=True, text=True, check=True)
        tracks = {box.get("track") for box in json.loads(done.stdout.splitlines()[-1])["objects"]}
        self.assertEqual(tracks, {1, 2, 3})

    def test_missing_pictures_are_named(self):
        self.assertIn("objects holds no pictures", self.run_recipe().stderr)
        cv2.imwrite("objects/one.png", clutter(48, 48))
        cv2.imwrite("backgrounds/small.png", clutter(47, 100))
        done = self.run_recipe()
        self.assertIn("as large as the window", done.stderr)
        self.assertEqual(done.returncode, 1)


if __name__ == "__main__":
    if not shutil.which("gst-launch-1.0"):
        print("SKIP: install gstreamer1.0-tools")
        sys.exit(77)
    unittest.main()
