"""Writes ONNX graphs with seeded weights, in the spellings of several exporters."""

from dataclasses import dataclass

import numpy as np
from onnx import TensorProto, helper, numpy_helper

END = 2**63 - 1
# Of the weights before each activation, so that the picture neither fades nor explodes.
GAINS = {"silu": 1.75, "HardSwish": 1.75, "Relu": 1.5, "LeakyRelu": 1.5}


@dataclass(frozen=True)
class Spelling:
    """How a file is written. Only `half` changes what it computes, by rounding."""

    size: tuple = (96, 160)  # height and width, whose coarsest cells are odd in number
    opset: int = 13
    batch: int = 1
    dynamic: bool = False
    half: bool = False
    typed_fields: bool = False
    constant_nodes: bool = False
    batch_norm: bool = False
    shuffled: bool = False


@dataclass(frozen=True)
class Picture:
    name: str
    channels: int
    stride: int


class Builder:
    def __init__(self, spelling, input_range):
        self.spelling = spelling
        self.random = np.random.default_rng(11)
        self.nodes, self.initializers = [], []
        self.float = np.float16 if spelling.half else np.float32
        self.float_type = TensorProto.FLOAT16 if spelling.half else TensorProto.FLOAT
        self.input_range = input_range
        self.input = Picture(
            self.op("Cast", "images", to=self.float_type) if spelling.half else "images", 3, 1)

    def op(self, op_type, *inputs, outputs=1, **attributes):
        """Inputs are names, pictures, or numbers that become constants."""
        inputs = [x if isinstance(x, str) else x.name if isinstance(x, Picture)
                  else self.constant(x) for x in inputs]
        names = [f"t{len(self.nodes)}_{i}" for i in range(outputs)]
        self.nodes.append(helper.make_node(op_type, inputs, names, **attributes))
        return names if outputs > 1 else names[0]

    def tensor(self, values, dtype=None):
        values = np.asarray(values)
        values = values.astype(dtype or (self.float if values.dtype.kind == "f" else np.int64))
        name = f"c{len(self.initializers)}"
        if not self.spelling.typed_fields:
            return numpy_helper.from_array(values, name)
        return helper.make_tensor(
            name, helper.np_dtype_to_tensor_dtype(values.dtype), values.shape, values.flatten())

    def constant(self, values, dtype=None):
        if not self.spelling.constant_nodes:
            self.initializers.append(self.tensor(values, dtype))
            return self.initializers[-1].name
        if self.spelling.opset >= 12 and isinstance(values, int):
            return self.op("Constant", value_int=values)
        if self.spelling.opset >= 12 and isinstance(values, list) and type(values[0]) is int:
            return self.op("Constant", value_ints=values)
        return self.op("Identity", self.op("Constant", value=self.tensor(values, dtype)))

    def with_axes(self, op_type, x, axes):
        if self.spelling.opset < 13:
            return self.op(op_type, x, axes=axes)
        return self.op(op_type, x, axes)

    def split(self, x, sizes, axis):
        if self.spelling.opset < 13:
            return self.op("Split", x, outputs=len(sizes), split=sizes, axis=axis)
        if self.spelling.opset >= 18 and len(set(sizes)) == 1:
            return self.op("Split", x, outputs=len(sizes), num_outputs=len(sizes), axis=axis)
        return self.op("Split", x, sizes, outputs=len(sizes), axis=axis)

    def slice(self, x, start, end, axis, step=1):
        return self.op("Slice", x, [start], [end], [axis], [step])

    def side(self, x, axis):
        """One dimension of a picture: a number, or in a dynamic file a tensor."""
        if self.spelling.dynamic:
            return self.op("Gather", self.op("Shape", x), axis, axis=0)
        height, width = self.spelling.size
        return [self.spelling.batch, x.channels, height // x.stride, width // x.stride][axis]

    def shape(self, *dims):
        if all(isinstance(dim, int) for dim in dims):
            return list(dims)
        return self.op("Concat", *(
            [dim] if isinstance(dim, int) else self.with_axes("Unsqueeze", dim, [0])
            for dim in dims), axis=0)

    def reshape(self, x, *dims):
        return self.op("Reshape", x, self.shape(*dims))

    def same(self, op_type, x, *more, **attributes):
        """An operator that keeps the shape of a picture."""
        return Picture(self.op(op_type, x, *more, **attributes), x.channels, x.stride)

    def activate(self, x, kind):
        if kind == "silu":
            return self.same("Mul", x, self.same("Sigmoid", x))
        if kind == "HardSwish" and self.spelling.opset < 14:
            return self.same("Mul", self.same("HardSigmoid", x, alpha=1 / 6), x)
        if kind == "LeakyRelu":
            return self.same(kind, x, alpha=0.1)
        return self.same(kind, x) if kind else x

    def normalise(self, x):
        scale, variance = self.random.uniform(0.7, 1.3, (2, x.channels))
        offset, mean = self.random.normal(0, 0.2, (2, x.channels))
        return self.same("BatchNormalization", x, scale, offset, mean, variance, epsilon=0.01)

    def conv(self, x, channels, size=1, stride=1, act="silu", group=1, gain=1, **attributes):
        weights = self.random.normal(size=(channels, x.channels // group, size, size))
        if weights[0].size > 2 and group == 1:
            weights -= weights.mean(axis=(1, 2, 3), keepdims=True)
        weights /= np.sqrt(np.square(weights).sum(axis=(1, 2, 3), keepdims=True))
        weights *= gain * GAINS.get(act, 1)
        if self.input_range:
            weights *= 4 / self.input_range
            self.input_range = None
        weights.flat[1 % weights.size] = 1e-40
        if "auto_pad" not in attributes:
            attributes.setdefault("pads", [(size - 1) // 2] * 4)
        has_norm = self.spelling.batch_norm and act
        bias = [] if has_norm else [self.random.normal(0, 0.2, channels)]
        y = Picture(self.op("Conv", x, weights, *bias, kernel_shape=[size] * 2, group=group,
                            strides=[stride] * 2, **attributes), channels, x.stride * stride)
        return self.activate(self.normalise(y) if has_norm else y, act)

    def depthwise(self, x, size=3, stride=1, act="silu"):
        return self.conv(x, x.channels, size, stride, act, group=x.channels)

    def head(self, x, channels):
        return self.conv(x, channels, act=None, gain=0.4)

    def pool(self, x, size, stride=1):
        return Picture(self.op("MaxPool", x, kernel_shape=[size] * 2, strides=[stride] * 2,
                               pads=[(size - 1) // 2] * 4), x.channels, x.stride * stride)

    def enlarge(self, x, zoom=2, by_size=False):
        roi = self.constant(np.zeros(0), np.float32) if self.spelling.opset < 13 else ""
        if by_size:
            sides = self.op("Cast", self.slice(self.op("Shape", x), 2, 4, 0), to=TensorProto.FLOAT)
            sides = self.op("Floor", self.op("Mul", sides, self.constant(zoom + 0.01, np.float32)))
            sizes = self.op("Concat", self.slice(self.op("Shape", x), 0, 2, 0),
                            self.op("Cast", sides, to=TensorProto.INT64), axis=0)
            name = self.op("Resize", x, roi, roi, sizes)
        else:
            name = self.op("Resize", x, roi, self.constant((1, 1, zoom, zoom), np.float32),
                           coordinate_transformation_mode="asymmetric", nearest_mode="floor")
        return Picture(name, x.channels, x.stride // zoom)

    def concat(self, *parts):
        return Picture(self.op("Concat", *parts, axis=1), sum(x.channels for x in parts),
                       parts[0].stride)

    def chunks(self, x, *sizes):
        return [Picture(name, size, x.stride)
                for name, size in zip(self.split(x, list(sizes), 1), sizes)]

    def grid(self, x):
        """The column and row of each cell, as [height, width, 2]."""
        height, width = self.side(x, 2), self.side(x, 3)
        if not self.spelling.dynamic:
            return self.constant(np.stack(np.meshgrid(range(width), range(height)), -1) * 1.0)
        columns = self.reshape(self.op("Range", 0, width, 1), 1, -1, 1)
        rows = self.reshape(self.op("Range", 0, height, 1), -1, 1, 1)
        # As PyTorch exports expand(), where -1 keeps a dimension.
        shape = self.shape(height, width, -1)
        ones = self.op("ConstantOfShape", self.op("Shape", shape), value=self.tensor([1]))
        shape = self.op("Where", self.op("Equal", shape, -1), ones, shape)
        both = [self.op("Expand", index, shape) for index in (columns, rows)]
        return self.op("Cast", self.op("Concat", *both, axis=-1), to=self.float_type)

    def model(self, outputs, names=None):
        spelling = self.spelling
        if spelling.half:
            outputs = [self.op("Cast", name, to=TensorProto.FLOAT) for name in outputs]
        if spelling.shuffled:
            self.random.shuffle(self.nodes)
        shape = ["n", 3, "h", "w"] if spelling.dynamic else [spelling.batch, 3, *spelling.size]
        graph = helper.make_graph(
            self.nodes, "made-up",
            [helper.make_tensor_value_info("images", TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self.initializers)
        model = helper.make_model(
            graph, ir_version=10, opset_imports=[helper.make_opsetid("", spelling.opset)])
        if names:
            helper.set_model_props(model, {"names": names})
        return model
