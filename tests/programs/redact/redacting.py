"""What the tests of cudadetect-redact share. FFmpeg's programs make the files and judge them."""

import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import cv2
import numpy as np

ROOT = Path(__file__).resolve().parents[3]
SAMPLE = Path(os.environ["DETECT_TEST_SAMPLES"], "Megamind.avi")
REDACT = os.environ["REDACT"]
WIDTH, HEIGHT = 160, 120
# In the portrait: the eyes, nose and mouth; and a part that is far from them.
FACE = np.s_[46:72, 50:74]
FAR = np.s_[106:, :]


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, timeout=200, **options)
    done.text = (done.stdout[:20000] + done.stderr).decode(errors="replace")
    assert done.returncode == status, f"{command} gave {done.returncode}\n{done.text}"
    return done


def redact(*arguments, **options):
    return run(REDACT, *arguments, **options).text


def ffmpeg(line):
    return run("ffmpeg", "-nostdin", "-v", "error", "-y", *shlex.split(line)).stdout


def probe(path):
    """With each stream's packets and frames inside it."""
    found = json.loads(run(
        "ffprobe", "-of", "json", "-show_format", "-show_streams", "-show_chapters",
        "-show_packets", "-show_frames", "-show_data_hash", "crc32", path).stdout)
    for stream in found["streams"]:
        for kind in ("packet", "frame"):
            stream[kind + "s"] = [item for item in found["packets_and_frames"] if (
                item["type"], item.get("stream_index")) == (kind, stream["index"])]
    return found


def frames_of(path, size=(WIDTH, HEIGHT)):
    """Upright, as a player shows them."""
    data = ffmpeg(f"-i {path} -map 0:v:0 -vsync passthrough -pix_fmt bgr24 -f rawvideo -")
    return np.frombuffer(data, np.uint8).reshape(-1, size[1], size[0], 3)


@functools.cache
def portrait():
    """Bright enough that black means hidden."""
    video = cv2.VideoCapture(str(SAMPLE))
    for _ in range(12):
        frame = video.read()[1]
    small = cv2.resize(frame[60:510, 100:700], (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    return cv2.convertScaleAbs(small, alpha=0.8, beta=50)


def listing():
    return sorted(str(path) for path in Path().rglob("*") if not path.is_dir())


class InFolder(unittest.TestCase):
    """Runs in a fresh folder with face.png."""

    def setUp(self):
        folder = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, folder)
        self.addCleanup(os.chdir, ROOT)
        os.chdir(folder)
        cv2.imwrite("face.png", portrait())

    def assert_filled(self, picture, original=None, tolerance=6):
        """The face is black, and what is far from it is as it was."""
        original = portrait() if original is None else original
        self.assertEqual(picture.shape, original.shape)
        self.assertLess(picture[FACE].max(), 24)
        self.assertLessEqual(cv2.absdiff(picture[FAR], original[FAR]).mean(), tolerance)


def main():
    if not (shutil.which("ffmpeg") and shutil.which("ffprobe") and SAMPLE.exists()):
        print("SKIP: install ffmpeg and opencv-doc")
        sys.exit(77)
    unittest.main()
