"""Made-up videos, and the programs that play them.

The records of all releases come from these videos and lines: add to them, but change none.
"""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
RELEASES = sorted(folder for folder in HERE.glob("[0-9]*") if folder.is_dir())
LEFT_OUT = os.environ["RELEASE_LEFT_OUT"].split()
WIDTH, HEIGHT = 320, 240

SQUARES = "cudahaar backend=cpu model=square max-size-width=32"
COUNT = (f"{SQUARES} label=person detect-interval=2 messages=detections"
         f" ! {SQUARES} label=badge within=person min-neighbors=0 messages=detections"
         " ! detecttrack smooth=false max-age=0.5 max-prediction=0.3"
         " ! detectzones config=zones.ini state-file=state.ini")
WATCH = "cudahessian backend=cpu max-points=2 tamper=true tamper-seconds=0.2"


def run(*command, **options):
    environment = os.environ | {
        "CUDA_VISIBLE_DEVICES": "", "GST_DETECT_MODEL_PATH": str(HERE), "LC_ALL": "C.UTF-8"}
    done = subprocess.run(
        [str(word) for word in command], stdin=subprocess.DEVNULL, capture_output=True,
        encoding="utf-8", errors="replace", timeout=120, env=environment, **options)
    assert done.returncode == 0, f"{command} ended with {done.returncode}:\n{done.stderr}"
    return done.stdout


def draw(squares, ground=bytes([32]) * (WIDTH * HEIGHT)):
    pixels = bytearray(ground)
    for x, y, size, gray in squares:
        for start in range(y * WIDTH + x, (y + size) * WIDTH, WIDTH):
            pixels[start:start + size] = bytes([gray]) * size
    return bytes(pixels)


def walk():
    """A square goes right, comes back, stands and vanishes."""
    places = [*range(120, 200, 6), *range(200, 110, -6), *[110] * 6]
    return [draw([(x, 100, 12, 224)]) for x in places] + [draw([])] * 10


def tampering():
    """A view is learnt, then covered, moved and defocused, and restored after each."""
    ramp = b"".join(bytes([y * 3 // 4]) * WIDTH for y in range(HEIGHT))

    def view(shift):
        return draw([(x + shift + x * y % 7, y + x * y % 5, 5 + (x + y) % 7, 200 + x * y % 53)
                     for x in range(3, 280, 23) for y in range(3, 220, 19)], ramp)

    frames = [view(0)] * 15
    for trouble in draw([]), view(11), ramp:
        frames += [trouble] * 4 + [view(0)] * 4
    return frames


def source(frames):
    Path("video.gray").write_bytes(b"".join(frames))
    return ("filesrc location=video.gray"
            f" ! rawvideoparse format=gray8 width={WIDTH} height={HEIGHT} framerate=10/1")


def play(frames, line):
    """Returns what play.c prints."""
    return set(run(os.environ["RELEASE_PLAY"], f"{source(frames)} ! {line}").splitlines())


def play_to_json(frames, line):
    play(frames, f"{line} ! detectjson source=made-up ! filesink location=out.jsonl")
    return Path("out.jsonl").read_text(encoding="utf-8")


def unpack(release):
    """The elements rewrite the state file, so they get copies."""
    for name in "zones.ini", "state.ini":
        shutil.copy(release / name, ".")


def report_skip(what, why="this build leaves it out"):
    print(f"SKIP: {what}: {why}", flush=True)


class InFolder(unittest.TestCase):
    def setUp(self):
        self.assertTrue(RELEASES, "no release is recorded")
        folder = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, folder)
        self.addCleanup(os.chdir, HERE)
        os.chdir(folder)
