"""Writes the two made-up networks beside this file. Needs onnx, from PyPI.

Both take the mean colour of the 8x8 pixels around every eighth pixel, and answer with a
16x16 box around them.

square.onnx is shaped like YuNet, and finds bright squares. Its landmarks are the square's
corners, clockwise from the top left, and its centre.

colors.onnx is shaped like YOLOX, and declares 96x64. Its classes are red, green and blue,
and a class has the confidence sigmoid((value - 128) / 32).
"""

import math
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

STRIDE = 8
BOX = [0, 0, math.log(2), math.log(2)]
CERTAIN = [16]


class Graph:
    def __init__(self, width, height):
        self.shape, self.nodes, self.constants = [1, 3, height, width], [], []
        self.cells = width * height // STRIDE ** 2
        self.means = "picture"
        for taps in (slice(1, 3), slice(1, 3), slice(0, 2)):
            weights = np.zeros((3, 3, 3, 3))
            weights[:, :, taps, taps] = np.eye(3)[:, :, None, None] / 4
            self.means = self.add("Relu", self.add(
                "Conv", self.means, self.constant(weights), strides=[2, 2], pads=[1] * 4))

    def constant(self, values, kind=np.float32):
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.array(values, kind), name))
        return name

    def add(self, operator, *inputs, **attributes):
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def head(self, bias, weights=0):
        """@weights are of blue, green and red."""
        weights = np.broadcast_to(weights, (len(bias), 3))[:, :, None, None]
        return self.add("Conv", self.means, self.constant(weights), self.constant(bias))

    def table(self, picture, columns):
        rows = self.add("Reshape", picture, self.constant([1, columns, -1], np.int64))
        return helper.make_tensor_value_info(
            self.add("Transpose", rows, perm=[0, 2, 1]), onnx.TensorProto.FLOAT,
            [1, self.cells, columns])

    def save(self, name, outputs, **metadata):
        picture = helper.make_tensor_value_info("picture", onnx.TensorProto.FLOAT, self.shape)
        model = helper.make_model(
            helper.make_graph(self.nodes, name, [picture], outputs, self.constants),
            ir_version=6, opset_imports=[helper.make_opsetid("", 11)])
        helper.set_model_props(model, metadata)
        onnx.checker.check_model(model, full_check=True)
        onnx.save(model, Path(__file__).with_name(name + ".onnx"))


def write_square():
    graph = Graph(96, 64)
    bright = graph.head([-140 / 8], np.array([0.114, 0.587, 0.299]) / 8)
    graph.save("square", [
        graph.table(graph.add("Sigmoid", bright), 1),
        graph.table(graph.add("Sigmoid", graph.head(CERTAIN)), 1),
        graph.table(graph.head(BOX), 4),
        graph.table(graph.head([-.5, -.5, .5, -.5, .5, .5, -.5, .5, 0, 0]), 10)])


def write_colors():
    graph = Graph(96, 64)
    classes = graph.head([-128 / 32] * 3, np.eye(3)[::-1] / 32)
    parts = graph.add("Concat", graph.head(BOX), graph.add("Sigmoid", graph.head(CERTAIN)),
                      graph.add("Sigmoid", classes), axis=1)
    graph.save("colors", [graph.table(parts, 8)], names="['red', 'green', 'blue']")


write_square()
write_colors()
