"""Runs a file through run-network and through ONNX Runtime, and compares them."""

import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, numpy_helper

ON_GPU = os.environ.get("DETECT_TEST_BACKEND") == "cuda"
CONFIDENCE_TOLERANCE = 0.02 if ON_GPU else 0.001
PIXEL_TOLERANCE = 1 if ON_GPU else 0.05

CANDIDATE = np.dtype([("pass", "i4"), ("place", "i4"), ("class", "i4"), ("confidence", "f4"),
                      ("box", "f4", 4), ("landmarks", "f4", 10)])


class Refused(Exception):
    """Its text is the error's code, then its message."""


def call(*arguments):
    return subprocess.run([os.environ["DETECT_TEST_RUN_NETWORK"], *map(str, arguments)],
                          stdout=subprocess.PIPE, encoding="utf-8", timeout=120, check=False)


def require_backend():
    result = call(os.devnull, 0, 0)
    if result.returncode == 77:
        print(result.stdout)
        sys.exit(77)


def run_network(model, size, picture=None, min_confidence=0):
    """Returns the lines of the description by their first word, and the candidates."""
    with tempfile.TemporaryDirectory() as folder:
        network, pixels, found = (Path(folder, name) for name in ("onnx", "rgb", "found"))
        network.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
        if picture is not None:
            picture.tofile(pixels)
        result = call(network, size[1], size[0],
                      *([] if picture is None else [pixels, found, min_confidence]))
        if result.returncode == 2:
            raise Refused(result.stdout)
        result.check_returncode()
        facts = defaultdict(list)
        for line in result.stdout.splitlines():
            key, value = line.split(" ", 1)
            facts[key].append(value)
        if picture is None:
            return facts, None
        return facts, np.sort(np.fromfile(found, CANDIDATE), order="place")


def make_picture(size):
    """Patches of colour at several scales, so that coarse cells differ too."""
    random = np.random.default_rng(5)
    rows, columns = np.indices(size)
    return sum(random.integers(0, 64, (*size, 3))[rows // side, columns // side]
               for side in (1, 5, 19, 47)).astype(np.uint8)


def widened(model):
    """The same weights in 32 bits, so that the oracle adds no rounding of its own."""
    model = onnx.load_from_string(model.SerializeToString())
    graph = model.graph
    attributes = [attribute for node in graph.node for attribute in node.attribute]
    for tensor in [*graph.initializer, *(attribute.t for attribute in attributes)]:
        if tensor.data_type == TensorProto.FLOAT16:
            tensor.CopyFrom(numpy_helper.from_array(
                numpy_helper.to_array(tensor).astype(np.float32), tensor.name))
    for attribute in attributes:
        if attribute.name == "to" and attribute.i == TensorProto.FLOAT16:
            attribute.i = TensorProto.FLOAT
    for value in [*graph.input, *graph.output, *graph.value_info]:
        if value.type.tensor_type.elem_type == TensorProto.FLOAT16:
            value.type.tensor_type.elem_type = TensorProto.FLOAT
    return model


def run_oracle(model, family, picture):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    runtime = onnxruntime.InferenceSession(
        widened(model).SerializeToString(), options, providers=["CPUExecutionProvider"])
    source = runtime.get_inputs()[0]
    planes = picture.transpose(2, 0, 1).astype(np.float32)
    planes = planes[::-1] if family in ("yunet", "yolox") else planes / 255
    batch = source.shape[0] if isinstance(source.shape[0], int) else 1
    return [output[0] for output in runtime.run(None, {source.name: np.stack([planes] * batch)})]


def list_cells(size, strides):
    """The column, row and stride of each cell."""
    return np.array([(column, row, stride) for stride in strides
                     for row in range(size[0] // stride) for column in range(size[1] // stride)])


def corners(centre, size):
    return np.hstack([centre - size / 2, centre + size / 2])


def decode(family, outputs, size):
    """Boxes, scores for each class, and landmarks, in the order of candidates' places."""
    table = outputs[0]
    if family == "yolov8":
        return corners(table.T[:, :2], table.T[:, 2:4]), table.T[:, 4:], 0
    if family == "yolov5":
        # A file lists a level anchor by anchor, and candidates go cell by cell.
        strides = (8, 16, 32) if len(table) % len(list_cells(size, (8, 16, 32))) == 0 \
            else (8, 16, 32, 64)
        counts = [len(list_cells(size, [stride])) for stride in strides]
        anchors = len(table) // sum(counts)
        table = np.vstack([
            level.reshape(anchors, -1, table.shape[1]).swapaxes(0, 1).reshape(level.shape)
            for level in np.split(table, anchors * np.cumsum(counts)[:-1])])
        return corners(table[:, :2], table[:, 2:4]), table[:, 4:5] * table[:, 5:], 0

    cells, strides = np.hsplit(list_cells(size, (8, 16, 32)), [2])
    if family == "yunet":
        classes, objectness, box, points = (np.vstack(outputs[i:i + 3]) for i in (0, 3, 6, 9))
        scores, landmarks = np.sqrt(classes * objectness), (np.tile(cells, 5) + points) * strides
    else:
        box, scores, landmarks = table[:, :4], table[:, 4:5] * table[:, 5:], 0
        is_decoded = box[:, 0].mean() > size[1] / 4
        if is_decoded:
            return corners(box[:, :2], box[:, 2:]), scores, 0
    return corners((cells + box[:, :2]) * strides, np.exp(box[:, 2:]) * strides), scores, landmarks


def compare(found, expected, n_boxes=None):
    """Checks every confidence and the `n_boxes` best boxes. Returns the largest errors."""
    boxes, scores, landmarks = expected
    best = scores.max(axis=1)
    np.testing.assert_array_equal(found["place"], np.arange(len(best)))
    # Of two classes that nearly tie, either may win.
    chosen = scores[found["place"], found["class"]]
    confidence_error = np.abs(found["confidence"] - [best, chosen]).max()
    errors = np.hstack([found["box"] - boxes, found["landmarks"] - landmarks])
    pixel_error = np.abs(errors[np.argsort(-best)[:n_boxes]]).max()
    summary = f"confidences within {confidence_error:.1e}, boxes within {pixel_error:.1e} px"
    assert confidence_error <= CONFIDENCE_TOLERANCE and pixel_error <= PIXEL_TOLERANCE, summary
    return summary
