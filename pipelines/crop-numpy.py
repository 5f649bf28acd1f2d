#!/usr/bin/python3
"""Finds objects in NumPy arrays, prints all results, and saves each object as a picture.

usage: crop-numpy.py ELEMENTS PICTURE...    such as: crop-numpy.py cudacnn a.jpg b.png
"""

import json
import sys
from typing import Any

import cv2
import gi
import numpy as np
from numpy.typing import NDArray

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

FORMATS = {(): "GRAY8", (3,): "BGR", (4,): "BGRx"}


class Detector:
    """Takes frames through elements such as "cudacnn ! detecttrack", one at a time."""

    def __init__(self, elements: str) -> None:
        Gst.init(None)
        self.pipeline = Gst.parse_launch(
            f"appsrc name=in format=time ! {elements} ! appsink name=out sync=false")
        self.source, self.sink = map(self.pipeline.get_by_name, ("in", "out"))
        self.reader = Gst.ElementFactory.make("detectjson")
        self.pipeline.set_state(Gst.State.PLAYING)

    def detect(self, frame: NDArray[np.uint8], seconds: float) -> Any:
        if frame.dtype != np.uint8 or frame.shape[2:] not in FORMATS or not frame.size:
            raise ValueError("a frame has 1, 3 or 4 bytes for each pixel")
        height, width = frame.shape[:2]
        rows = frame.reshape(height, -1)
        # GStreamer starts each row at a multiple of four bytes.
        buffer = Gst.Buffer.new_wrapped(np.pad(rows, ((0, 0), (0, -rows.shape[1] % 4))).tobytes())
        buffer.pts = round(seconds * Gst.SECOND)
        caps = Gst.Caps.from_string(f"video/x-raw,format={FORMATS[frame.shape[2:]]},"
                                    f"width={width},height={height},framerate=0/1")
        self.source.emit("push-sample", Gst.Sample.new(buffer, caps, None, None))

        while True:
            sample = self.sink.emit("try-pull-sample", Gst.SECOND // 10)
            # This also drops the other messages, which would pile up.
            if error := self.pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                raise RuntimeError(error.parse_error()[0].message)
            if sample:
                return json.loads(self.reader.emit("describe-sample", sample))

    def close(self) -> None:
        self.pipeline.set_state(Gst.State.NULL)


def main(elements: str, *paths: str) -> None:
    detector = Detector(elements)
    try:
        for number, path in enumerate(paths):
            if (frame := cv2.imread(path)) is None:
                sys.exit(f"Cannot read {path} as a picture.")
            results = detector.detect(frame, number / 25)
            print(json.dumps(results))
            for found in results["objects"]:
                x, y, w, h = (found[key] for key in "xywh")
                if not cv2.imwrite(f"crop-{number}-{found['id']}.png", frame[y:y + h, x:x + w]):
                    sys.exit("Cannot write to this folder.")
    except RuntimeError as error:
        sys.exit(str(error))
    finally:
        detector.close()


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)
