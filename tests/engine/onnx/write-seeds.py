"""Writes small networks for fuzz-onnx to start from.

usage: write-seeds.py FOLDER
"""

import sys
from functools import partial
from pathlib import Path

from graph_builder import Spelling
from made_up_graphs import attend, awkward_body, csp_body, make, tiny_body, yunet_body


def attention_body(b):
    return [attend(b, tiny_body(b)[0], 2, 8, 8, True)]


def coarse_body(b):
    """Keeps a dynamic file's tail short."""
    x = tiny_body(b)[0]
    for _ in range(4):
        x = b.pool(x, 2, 2)
    return [x]


def main():
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    spelled = partial(Spelling, size=(32, 32), half=True)
    for index, model in enumerate([
        make("yunet", partial(yunet_body, width=1), spelled(opset=11)),
        make("yolox", partial(csp_body, width=1, separable=True), spelled(batch_norm=True)),
        make("yolox", awkward_body, spelled(opset=17)),
        make("yolox", tiny_body, spelled(size=(8, 8), half=False), decode="assign"),
        make("yolox", coarse_body, spelled(dynamic=True), decode="concat"),
        make("yolov5", tiny_body, spelled(size=(8, 8), typed_fields=True, half=False)),
        make("yolov5", coarse_body, spelled(dynamic=True, constant_nodes=True)),
        make("yolov8", attention_body, spelled(size=(8, 8), opset=18), bins=2, classes=2,
             names="{0: 'a', 1: \"\\u00e9\"}"),
    ]):
        (folder / f"{index}.onnx").write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()
