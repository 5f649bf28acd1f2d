"""Checks that files which cannot be run are refused, with the cause."""

import unittest
from functools import partial

import numpy as np
from onnx import TensorProto, helper, numpy_helper

import oracle
from graph_builder import END, Builder, Picture, Spelling
from made_up_graphs import attend, make, split_body, tiny_body, yolox_tail


def with_layer(layer, spelling=Spelling()):
    """A sound detector, but for what `layer(builder, picture)` adds."""
    return make("yolox", lambda b: [layer(b, tiny_body(b)[0])], spelling)


def with_tail(change):
    """A sound detector, whose outputs are `change(builder, its table)`."""
    b = Builder(Spelling(), 255)
    return b.model(change(b, yolox_tail(b, tiny_body(b))[0]))


def repeated(count, layer):
    def layers(b, x):
        for _ in range(count):
            x = layer(b, x)
        return x
    return layers


def sound():
    return make("yolox", tiny_body)


class Refusals(unittest.TestCase):
    def check(self, model, pattern, size=(32, 32)):
        with self.subTest(pattern), self.assertRaisesRegex(oracle.Refused, pattern):
            oracle.run_network(model, size)

    def check_unsupported(self, model, cause):
        self.check(model, f"^format .*{cause}.* is not supported.*onnxinference")

    def test_the_unchanged_file_loads(self):
        self.assertEqual(oracle.run_network(sound(), (32, 32))[0]["family"], ["yolox"])

    def test_other_files(self):
        for content, cause in {
            b"": "empty",
            b"\n<!DOCTYPE html><html>": "HTML page",
            b"version https://git-lfs.github.com/spec/v1\n": "Git LFS pointer",
            b"PK\3\4\0\0": "PyTorch",
            b"\x89PNG\r\n": "not in the ONNX format",
        }.items():
            self.check(content, f"^format .*{cause}")

    def test_truncated_files(self):
        content = sound().SerializeToString()
        for length in (2, 3, 100, len(content) // 2, len(content) - 6, len(content) - 1):
            self.check(content[:length], "^format .*truncated")

    def test_weights(self):
        for value, cause in ((np.nan, '"c0" holds NaN'), (np.inf, "infinity"), (1e6, "16-bit")):
            model = sound()
            model.graph.initializer[0].CopyFrom(
                numpy_helper.from_array(np.full((4, 3, 3, 3), value, np.float32), "c0"))
            self.check(model, f"^format .*{cause}")
        model = sound()
        model.graph.initializer[0].dims[0] = 1 << 40
        self.check(model, '^format .*damaged.*"c0"')
        model = sound()
        model.graph.initializer[0].data_location = TensorProto.EXTERNAL
        self.check_unsupported(model, "external data")

    def test_broken_graphs(self):
        for name, cause in (("missing", "nothing makes"), ("t2_0", "depends on itself")):
            model = sound()
            model.graph.node[0].input[0] = name
            self.check(model, f"^format .*{cause}")

    def test_layers(self):
        scales = np.array([1.0, 1, 2, 2])
        for cause, layer in {
            "operator Tanh": lambda b, x: b.same("Tanh", x),
            "operator Relu of com.example": lambda b, x: b.same("Relu", x, domain="com.example"),
            r"operator \?\?x{42}\.\.\.": lambda b, x: b.same("é" + "x" * 999, x),
            'attribute "bend" of Relu': lambda b, x: b.same("Relu", x, bend=1),
            "quantised": lambda b, x: b.same(
                "DequantizeLinear", b.same("QuantizeLinear", x, 0.1), 0.1),
            "Conv with dilations": lambda b, x: b.conv(x, 4, 3, dilations=[2, 2], pads=[2] * 4),
            "Conv with a group": lambda b, x: b.conv(x, 4, group=2),
            "Conv with strides": lambda b, x: b.conv(x, 4, 3, 4),
            "Conv with a kernel_shape": lambda b, x: b.conv(x, 4, 9),
            "Conv with pads": lambda b, x: b.conv(x, 4, 3, pads=[0] * 4),
            "Conv with uneven pads": lambda b, x: b.conv(x, 4, 3, 2, pads=[0, 0, 1, 1]),
            "Resize with a mode": lambda b, x: b.same("Resize", x, "", scales, mode="linear"),
            "nearest_mode": lambda b, x: b.same("Resize", x, "", scales, nearest_mode="floor"),
            "differs by pixel": lambda b, x: b.same("Add", x, np.ones((24, 40))),
            "range of channels": lambda b, x: Picture(b.slice(x, 0, END, 1, 2), 2, x.stride),
            "HardSigmoid": lambda b, x: b.same("HardSigmoid", x, alpha=1 / 6),
            "more than one convolution": lambda b, x: b.same("Add", x, tiny_body(b)[0]),
        }.items():
            self.check_unsupported(with_layer(layer), cause)
        self.check_unsupported(
            make("yolov8", partial(split_body, attention=(2, 5, 8, False))), "attention heads")

    def test_inputs(self):
        def scaling_body(b):
            return [b.conv(b.same("Div", b.input, 255.0), 4, 3, 2)]

        self.check_unsupported(make("yolox", scaling_body), "Div with the network's input")
        for opset in (10, 23):
            model = make("yolox", tiny_body, Spelling(opset=opset))
            self.check_unsupported(model, f"opset {opset}")
        model = sound()
        model.graph.input[0].type.tensor_type.elem_type = TensorProto.UINT8
        self.check_unsupported(model, 'input "images"')
        model = sound()
        model.graph.input.append(helper.make_tensor_value_info("size", TensorProto.FLOAT, [2]))
        self.check_unsupported(model, "second input")

    def test_tails_that_mean_something_else(self):
        last_cell = np.zeros((24 * 40, 8))
        last_cell[-1, -1] = 0.01
        for model in (
            make("yolov8", tiny_body, extra=32),
            make("yolov8", tiny_body, offset=0.0),
            make("yolov5", tiny_body, power=3.0),
            with_tail(lambda b, table: [b.op("Sigmoid", table)]),
            with_tail(lambda b, table: [b.op("Add", table, last_cell)]),
            with_tail(lambda b, table: [b.slice(table, -1, -END, 1, -1)]),
            with_tail(lambda b, table: [b.slice(table, 0, 900, 1)]),
            with_tail(lambda b, table: [table, b.op("Exp", table)]),
        ):
            self.check_unsupported(model, r'the output "t\d+_0" \(1x\d+x\d+\)')
        self.check_unsupported(
            with_tail(lambda b, table: [b.op("NonMaxSuppression", table, table)]),
            "NonMaxSuppression")
        b = Builder(Spelling(), 1)
        self.check_unsupported(b.model([tiny_body(b)[0].name]), "not a detector's head")

    def test_limits(self):
        def zeros(b, *shape):
            return b.op("ConstantOfShape", list(shape))

        def wide_layers(b, x, size, count):
            weights = zeros(b, 1024, 1024, size, size)
            return repeated(count, lambda b, x: b.same("Conv", x, weights, pads=[size // 2] * 4))(
                b, b.conv(x, 1024))

        def long_folding(b, x):
            array = repeated(20, lambda b, x: b.op("Floor", x))(b, zeros(b, 1 << 24))
            return b.same("Add", x, b.slice(array, 0, 1, 0))

        for cause, layer in {
            "16384 nodes": repeated(16384, lambda b, x: b.same("Identity", x)),
            "1024 layers": repeated(1024, lambda b, x: b.pool(x, 3)),
            "4096 channels": lambda b, x: b.conv(x, 4097),
            "32 tensors": repeated(6, lambda b, x: b.concat(x, x)),
            "a constant or an output": lambda b, x: b.same("Add", x, zeros(b, 1 << 20, 1 << 20)),
            "constants and decoding": long_folding,
            "parameters": partial(wide_layers, size=3, count=16),
            "multiply-adds": partial(wide_layers, size=3, count=2),
        }.items():
            self.check(with_layer(layer), f"^limit .*{cause}")
        self.check(make("yolox", tiny_body, classes=1025), "^limit .*1024 classes")
        self.check(make("yolox", tiny_body, Spelling(size=(32, 1 << 14))), "^limit .*8192 pixels")
        self.check(b"\x08\x07" + b"\x72\0" * 2_000_000, "^limit .*to unpack")

    def test_sizes_of_programs(self):
        self.check(sound(), "multiples of 4", (30, 32))
        self.check(sound(), "multiples of 4", (0, 32))
        self.check(sound(), "^limit .*8192 pixels", (32, 8196))
        self.check(with_layer(lambda b, x: b.conv(x, 256)), "^limit .*smaller input", (8192, 8192))
        self.check(with_layer(lambda b, x: attend(b, x, 4, 32, 64, False)), "^limit .*attention",
                   (1024, 1024))


if __name__ == "__main__":
    unittest.main()
