"""Checks bench/track and its measures on a sequence small enough to score by hand."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BENCH = Path(sys.argv.pop(1))
sys.path.insert(0, str(BENCH))
try:
    import gi
    gi.require_version("GstVideo", "1.0")
    from motchallenge import Box, Label
    from trackscore import crossings, score
except (ImportError, ValueError) as error:
    print(f"SKIP: {error}")
    sys.exit(77)


def at(identity, x):
    return Label(identity, Box(x, 0, 10, 20), 1)


class BenchTest(unittest.TestCase):
    def test_measures(self):
        truth = {frame: [at(1, 0), at(2, 100)] for frame in range(5)}
        tracks = {
            0: [at(7, 0), at(8, 100)],
            1: [at(7, 3), at(9, 0), at(8, 100)],  # 7 stays although 9 fits better
            2: [at(7, 4), at(8, 100)],  # too far off: a miss and a false box
            3: [at(8, 0), at(7, 100)],  # two switches
            4: [at(8, 0)],
        }
        self.assertEqual(score(truth, tracks), (40, 50, 2, 2, 2))

    def test_crossings(self):
        truth = {frame: [at(1, x)] for frame, x in enumerate([0, 50, 0, 50])}
        self.assertEqual(crossings(truth, (30, 100), (30, 0), 100), (2, 1))
        self.assertEqual(crossings(truth, (30, 100), (30, 25), 100), (0, 0))

    def test_through_the_elements(self):
        with tempfile.TemporaryDirectory() as folder:
            for name, identity, value in (("gt.txt", 1, 1), ("det.txt", -1, 80)):
                Path(folder, name).write_text("".join(
                    f"{frame},{identity},{10 * frame},100,30,80,{value}\n"
                    for frame in range(1, 51)))
            output = subprocess.check_output(
                [sys.executable, "-B", BENCH / "track", folder, "--line", "300,576,300,0"],
                text=True, timeout=100)
        self.assertIn("MOTA 98.0, IDF1 99.0: 0 false boxes, 1 misses, 0 switches", output)
        self.assertIn("| 1 / 0 | 1 / 0 | +0 |", output)


unittest.main()
