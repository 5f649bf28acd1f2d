"""The examples that take a program's own frames, and the manual's way to read results in Python."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import support
from support import ROOT, run

try:
    import cv2
    import gi
    import numpy as np
    gi.require_version("Gst", "1.0")
    from gi.repository import Gst
except (ImportError, ValueError):
    support.skip("install python3-gi, python3-numpy and python3-opencv")

EXAMPLE = ROOT / "pipelines/crop-numpy.py"
WIDTHS = range(177, 181)
CHAIN = "cudahaar ! cudahaar model=eye within=face ! detecttrack ! detectzones config=all.ini"


def boxes(results):
    return [[found[key] for key in "xywh"] for found in results["objects"]]


class Embedding(support.InFolder):
    def setUp(self):
        super().setUp()
        video = cv2.VideoCapture("video.avi")
        self.frame = [video.read()[1] for _ in range(6)][-1]
        Path("all.ini").write_text("[zone all]\npoints=0,0; 1,0; 1,1; 0,1\n")

    def assert_crops(self, name, found):
        for number, (x, y, w, h) in enumerate(found):
            np.testing.assert_array_equal(cv2.imread(name % number), self.frame[y:y + h, x:x + w])

    def boxes_at(self, width):
        """By way of a file, whose rows are none of the examples' business."""
        cv2.imwrite(f"{width}.png", self.frame[:, :width])
        found = boxes(json.loads(run("gst-launch-1.0", "-q", *f"""filesrc location={width}.png
            ! pngdec ! cudahaar ! detectjson ! fdsink""".split()).stdout))
        self.assertTrue(found)
        return found

    def test_python_crops_at_any_width(self):
        expected = [self.boxes_at(width) for width in WIDTHS]
        lines = run(sys.executable, EXAMPLE, "cudahaar", *(f"{width}.png" for width in WIDTHS))
        self.assertEqual([boxes(json.loads(line)) for line in lines.stdout.splitlines()],
                         expected)
        for number, found in enumerate(expected):
            self.assert_crops(f"crop-{number}-%d.png", found)

        failed = run(sys.executable, EXAMPLE, "cudahaar model=absent", "180.png", check=False)
        self.assertEqual(failed.returncode, 1)
        self.assertIn("absent", failed.stderr)

    def test_python_takes_any_layout(self):
        detector = runpy.run_path(str(EXAMPLE))["Detector"]("cudahaar")
        self.addCleanup(detector.close)
        view, found = self.frame[:, :177], self.boxes_at(177)
        for seconds, frame in enumerate([
                view, np.asfortranarray(view), cv2.cvtColor(view, cv2.COLOR_BGR2BGRA),
                cv2.cvtColor(view, cv2.COLOR_BGR2GRAY)]):
            self.assertEqual(boxes(detector.detect(frame, seconds)), found)
        self.assertEqual(boxes(detector.detect(view[:1, :1], 4)), [])
        self.assertRaises(ValueError, detector.detect, view / 255, 5)

    def crop_in_c(self, elements, width, data):
        return subprocess.run(
            [os.environ["CROP_FRAMES"], elements, str(width), str(len(self.frame))],
            input=data, capture_output=True, timeout=60)

    def test_c_crops_at_any_width(self):
        for width in WIDTHS:
            found, data = self.boxes_at(width), self.frame[:, :width, ::-1].tobytes()
            done = self.crop_in_c("cudahaar", width, 2 * data)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertIn("frame 1: face at {},{}, {}x{}".format(*found[0]), done.stdout.decode())
            self.assert_crops("crop-1-%d.ppm", found)
        self.assertIn(b"cut off", self.crop_in_c("cudahaar", 179, data).stderr)
        self.assertIn(b"absent", self.crop_in_c("cudahaar model=absent", 180, data).stderr)

    def test_a_sample_has_all_that_a_line_has(self):
        Gst.init(None)
        pipeline = Gst.parse_launch(
            f"filesrc location=video.avi ! decodebin ! {CHAIN} ! tee name=t "
            "t. ! queue ! detectjson ! filesink location=lines "
            "t. ! queue ! appsink name=frames sync=false")
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        pipeline.set_state(Gst.State.PLAYING)
        frames = pipeline.get_by_name("frames")
        samples = list(iter(lambda: frames.emit("try-pull-sample", 60 * Gst.SECOND), None))
        self.assertTrue(pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, Gst.MessageType.EOS))

        printed = []
        manual = {"Gst": Gst, "json": json, "print": lambda *words: printed.append(words)}
        exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/metadata.md").read_text(), re.S)[1],
             manual)
        lines = [json.loads(line) for line in Path("lines").read_text().splitlines()]
        self.assertEqual(
            [{"frame": number, **json.loads(manual["reader"].emit("describe-sample", sample))}
             for number, sample in enumerate(samples)], lines)
        for sample in samples:
            manual["print_results"](sample)
        self.assertRegex(str(printed), r"'face', [\d.]+, 1\).*'occupancy': 1")
        self.assertIn("zone-enter", str(printed))


if __name__ == "__main__":
    support.main()
