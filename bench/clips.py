"""The benchmark clips: raw gray frames, back to back, made from OpenCV's sample videos.

A frame is a mosaic of unscaled 640x540 crops from different moments of a video, since an
enlarged picture is smoother than a real one and would flatter a cascade.
"""

import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import numpy.typing as npt

Gray = npt.NDArray[np.uint8]

SAMPLES = Path("/usr/share/doc/opencv-doc/examples/data")
VIDEOS = {"street": "vtest.avi", "faces": "Megamind.avi"}
SIZES = {"360p": (640, 360), "720p": (1280, 720), "1080p": (1920, 1080), "4k": (3840, 2160)}
FRAMES = 32
CROP_WIDTH, CROP_HEIGHT = 640, 540
BLANK_FRAMES = 2  # at the start of Megamind.avi


class Clip(NamedTuple):
    path: Path
    width: int
    height: int

    @property
    def size(self) -> str:
        return f"{self.width}x{self.height}"

    def read(self) -> Gray:
        return np.fromfile(self.path, np.uint8).reshape(-1, self.height, self.width)

    def source(self) -> list[str]:
        """The start of a launch line that plays the clip."""
        return ["filesrc", f"location={self.path}", "!", "rawvideoparse", "format=gray8",
                f"width={self.width}", f"height={self.height}", "framerate=30/1"]


def decode(video: Path) -> Iterator[Gray]:
    capture = cv2.VideoCapture(str(video))
    if not capture.isOpened():
        raise SystemExit(f"cannot read {video}: install opencv-doc, or pass --samples")
    while capture.grab():
        yield cv2.cvtColor(capture.retrieve()[1], cv2.COLOR_BGR2GRAY)


def write(path: Path, frames: list[Gray]) -> Clip:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    np.stack(frames).tofile(unfinished)
    unfinished.replace(path)
    return Clip(path, frames[0].shape[1], frames[0].shape[0])


@cache
def top_right_crops(video: Path) -> list[Gray]:
    return [
        cv2.copyMakeBorder(frame[:CROP_HEIGHT, -CROP_WIDTH:].copy(), 0,
                           max(0, CROP_HEIGHT - len(frame)), 0, 0, cv2.BORDER_REFLECT_101)
        for frame in decode(video)
    ]


def mosaic(crops: list[Gray], number: int, width: int, height: int) -> Gray:
    corners = [(x, y) for y in range(0, height, CROP_HEIGHT) for x in range(0, width, CROP_WIDTH)]
    moments_apart = len(crops) // len(corners)
    frame = np.empty((height, width), np.uint8)
    for place, (x, y) in enumerate(corners):
        crop = crops[(BLANK_FRAMES + number + place * moments_apart) % len(crops)]
        frame[y:y + CROP_HEIGHT, x:x + CROP_WIDTH] = crop[:height - y, :width - x]
    return frame


def get(name: str, samples: Path, folder: Path) -> Clip:
    """Return a clip such as street-1080p, making it unless the folder has it.

    The scene `still` is the street's first frame.
    """
    scene, size = name.split("-")
    clip = Clip(folder / f"{name}.gray", *SIZES[size])
    if clip.path.exists():
        return clip
    if scene == "still":
        return write(clip.path, [get(f"street-{size}", samples, folder).read()[0]])
    crops = top_right_crops(samples / VIDEOS[scene])
    return write(clip.path, [mosaic(crops, n, clip.width, clip.height) for n in range(FRAMES)])


def encode(clip: Clip) -> Path:
    """Return the clip as a camera would send it: H.264 without B-frames, at 2.8 Mbit/s."""
    path = clip.path.with_suffix(".h264")
    if not path.exists():
        line = ("! videoconvert ! video/x-raw,format=I420 ! x264enc bitrate=2800 bframes=0 "
                "! video/x-h264,stream-format=byte-stream,profile=high ! fdsink")
        result = subprocess.run(["gst-launch-1.0", "-q", *clip.source(), *line.split()],
                                stdout=subprocess.PIPE)
        if result.returncode != 0:
            raise SystemExit(f"cannot make {path}: install gstreamer1.0-plugins-ugly for "
                             "x264enc, or bring the file from another machine")
        path.write_bytes(result.stdout)
    return path
