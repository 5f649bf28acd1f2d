"""What the tests of the whole project share."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GST_PLUGIN_PATH"]).parent


def run(*command, check=True, timeout=120, **options):
    done = subprocess.run(
        [str(word) for word in command], stdin=subprocess.DEVNULL, capture_output=True,
        encoding="utf-8", errors="replace", timeout=timeout, **options)
    assert not check or done.returncode == 0, f"{command}\n{done.stdout[-3000:]}{done.stderr}"
    return done


def skip(reason):
    print(f"SKIP: {reason}", flush=True)
    os._exit(77)  # unittest would turn sys.exit() into a failure.


class InFolder(unittest.TestCase):
    """Runs in a fresh folder with gate.ini, and video.avi: a few frames with a face."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.addCleanup(os.chdir, ROOT)
        os.chdir(self.folder)
        shutil.copy(ROOT / "pipelines/gate.ini", ".")
        os.symlink(sample(), "sample.avi")
        run("gst-launch-1.0", *"""filesrc location=sample.avi ! decodebin ! videoscale
            ! video/x-raw,width=180,height=132 ! identity eos-after=9
            ! jpegenc ! avimux ! filesink location=video.avi""".split())


def sample():
    return Path(os.environ["DETECT_TEST_SAMPLES"], "Megamind.avi").resolve()


def main():
    if not shutil.which("gst-launch-1.0"):
        skip("install gstreamer1.0-tools")
    if not sample().exists():
        skip("OpenCV's samples are missing: install opencv-doc")
    if run("gst-inspect-1.0", "--exists", "avdec_mpeg4", check=False).returncode:
        skip("the samples need a decoder: install gstreamer1.0-libav")
    unittest.main()
