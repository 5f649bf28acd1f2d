"""Small detectors of each family. A body makes features, and a tail the outputs."""

import numpy as np

from graph_builder import END, Builder, Picture, Spelling


def yunet_body(b, width=16):
    def unit(x, channels):
        return b.depthwise(b.conv(x, channels, act=None), act="Relu")

    x = unit(b.conv(b.input, width, 3, 2, "Relu"), width)
    levels = []
    for channels in (2 * width, 4 * width, 4 * width, 4 * width):
        x = unit(b.pool(x, 2, 2), channels)
        levels.append(x)
    coarse = unit(levels[3], x.channels)
    middle = unit(b.same("Add", levels[2], b.enlarge(coarse)), x.channels)
    return [unit(b.same("Add", b.enlarge(middle), levels[1]), x.channels), middle, coarse]


def focus(b):
    parts = [b.slice(b.slice(b.input, y, END, 2, 2), x, END, 3, 2) for x in (0, 1) for y in (0, 1)]
    return b.concat(*(Picture(name, 3, 2) for name in parts))


def csp_body(b, width=8, separable=False, act="silu", stem=None, n_levels=3):
    """In the manner of YOLOX and YOLOv5."""
    def wide(x, channels, stride=1):
        if separable:
            return b.conv(b.depthwise(x, 3, stride, act), channels, act=act)
        return b.conv(x, channels, 3, stride, act)

    def block(x, channels):
        main, side = b.conv(x, channels, act=act), b.conv(x, channels, act=act)
        main = b.same("Add", wide(b.conv(main, channels, act=act), channels), main)
        return b.conv(b.concat(main, side), 2 * channels, act=act, gain=0.85)

    x = b.conv(b.input, width, stem, 2, act) if stem else b.conv(focus(b), width, 3, act=act)
    levels = [wide(wide(x, 2 * width, 2), 2 * width, 2)]
    for _ in range(n_levels - 1):
        levels.append(block(wide(levels[-1], 3 * width, 2), width))
    x = levels[-1]
    x = b.conv(b.concat(x, *(b.pool(x, size) for size in (5, 9, 13))), 2 * width, act=act, gain=0.8)
    return [*levels[:-2], block(b.concat(b.enlarge(x), levels[-2]), width), x]


def attend(b, x, heads, keys, values, scale_first):
    """Self-attention as in YOLO11."""
    qkv = b.conv(x, heads * (2 * keys + values), act=None)
    batch, height, width = (b.side(qkv, axis) for axis in (0, 2, 3))
    query, key, value = b.split(
        b.reshape(qkv, batch, heads, 2 * keys + values, -1), [keys, keys, values], 2)
    if scale_first:
        query = b.op("Div", query, b.op("Sqrt", float(keys)))
    scores = b.op("MatMul", b.op("Transpose", query, perm=[0, 1, 3, 2]), key)
    if not scale_first:
        scores = b.op("Mul", scores, keys**-0.5)
    weights = b.op("Transpose", b.op("Softmax", scores, axis=-1), perm=[0, 1, 3, 2])
    result, value = (
        Picture(b.reshape(tokens, batch, heads * values, height, width), heads * values, x.stride)
        for tokens in (b.op("MatMul", value, weights), value))
    mixed = b.same("Add", result, b.depthwise(value, act=None))
    return b.same("Add", x, b.conv(mixed, x.channels, act=None, gain=0.5))


def split_body(b, width=8, attention=None):
    """In the manner of YOLOv8 and YOLO11."""
    def block(x, half):
        parts = b.chunks(b.conv(x, 2 * half), half, half)
        parts.append(b.same("Add", parts[1], b.conv(b.conv(parts[1], half, 3), half, 3)))
        return b.conv(b.concat(*parts), 2 * half, gain=0.85)

    x = b.conv(b.conv(b.input, width, 3, 2), 2 * width, 3, 2)
    fine = block(b.conv(x, 2 * width, 3, 2), width)
    middle = block(b.conv(fine, 4 * width, 3, 2), 2 * width)
    pooled = [b.conv(middle, 2 * width, 3, 2)]
    for _ in range(3):
        pooled.append(b.pool(pooled[-1], 5))
    coarse = b.conv(b.concat(*pooled), 4 * width, gain=0.8)
    if attention:
        coarse = attend(b, coarse, *attention)
    middle = block(b.concat(b.enlarge(coarse), middle), width)
    return [fine, middle, block(b.concat(b.conv(middle, width, 3, 2), coarse), width)]


def awkward_body(b):
    """What no family has, and what cannot be fused or joined in place."""
    x = b.conv(b.input, 5, 7, 1, "LeakyRelu", auto_pad="SAME_UPPER")
    x = b.conv(b.depthwise(b.pool(x, 3, 2), 5, 2, "HardSwish"), 21, 2, 2, None)
    first, second, third = b.chunks(b.activate(b.normalise(b.pool(x, 3)), "Relu"), 5, 11, 5)
    product = b.activate(b.same("Mul", first, b.activate(third, "Sigmoid")), "silu")
    x = b.depthwise(b.concat(second, product, second, x), 7, act="LeakyRelu")
    by_channel = b.random.uniform(0.5, 2, (x.channels, 1, 1))
    x = b.same("Sub", b.same("Div", x, by_channel), 0.25)
    x = Picture(b.op("Sub", by_channel[None] / 4, b.same("Mul", x, 0.5)), x.channels, x.stride)
    left, right = b.conv(x, 16, 3), b.conv(x, 16, 3)
    shifted = Picture(b.slice(b.concat(left, right), 8, -8, 1), 16, x.stride)
    fine = b.same("Add", b.conv(b.concat(right, left), 16), shifted)
    fine = b.same("Add", b.depthwise(b.concat(fine, fine), 1), b.concat(left, fine))
    middle = b.conv(b.same("Add", fine, 0.1), 72, 1, 2, None, gain=0.5)
    coarse = b.pool(b.depthwise(b.conv(b.depthwise(middle), 32, act=None)), 2, 2)
    fine = b.same("Mul", fine, b.enlarge(b.activate(coarse, "Sigmoid"), 4, by_size=True))
    return [fine, b.conv(middle, 9, 5, act="Sigmoid"), coarse]


def tangled_body(b, seed):
    """Layers at random, which meet every rule of fusion with further readers."""
    random = np.random.default_rng(seed)
    pictures = [b.conv(b.conv(b.input, 8, 3, 2), 16, 3, 2)]

    def pick(options):
        return options[random.integers(len(options))]

    def fit(x, like):
        while x.stride != like.stride:
            x = b.enlarge(x) if x.stride > like.stride else b.pool(x, 2, 2)
        return x

    def like(x, y):
        y = fit(y, x)
        return y if y.channels == x.channels else b.conv(y, x.channels, act=act())

    def act():
        return pick([None, None, "Relu", "silu"])

    def part(x):
        start = pick([0, 3, 8]) % x.channels
        count = min(pick([5, 8, 16]), x.channels - start)
        return Picture(b.slice(x, start, start + count, 1), count, x.stride)

    layers = [
        lambda x, y: b.conv(x, pick([5, 8, 16, 24]), act=act()),
        lambda x, y: b.conv(y, 16, pick([1, 3]), act=act()),
        lambda x, y: b.depthwise(x, stride=pick([1, 2]) if x.stride < 32 else 1, act=act()),
        lambda x, y: b.pool(x, 2, 2) if x.stride < 32 else b.enlarge(x),
        lambda x, y: b.same("Mul", b.same("Add", x, like(x, y)), 0.5),
        lambda x, y: b.same("Add", like(x, y), x),
        lambda x, y: b.concat(x, fit(y, x)) if x.channels + y.channels < 99 else part(y),
        lambda x, y: b.activate(b.normalise(x), act()),
        lambda x, y: part(x),
    ]
    for _ in range(30):
        pictures.append(pick(layers)(pick(pictures[-2:]), pick(pictures)))
    return [fit(b.conv(pick(pictures[-6:]), 8, gain=0.5), Picture("", 0, stride))
            for stride in (8, 16, 32)]


def yunet_tail(b, levels):
    outputs = []
    for count in (1, 1, 4, 10):
        for x in levels:
            y = b.depthwise(b.head(x, count), act=None)
            y = b.reshape(b.op("Transpose", y, perm=[0, 2, 3, 1]), b.side(y, 0), -1, count)
            outputs.append(b.op("Sigmoid", y) if count == 1 else y)
    return outputs


def yolox_tail(b, levels, classes=3, decode=None, class_branch=lambda b, x: x):
    """`decode` is None, "concat" or "assign", as releases of YOLOX differ."""
    tables = []
    for x in levels:
        scores, box = b.head(class_branch(b, b.conv(x, 16)), classes), b.conv(x, 16)
        y = b.concat(b.head(box, 4), b.same("Sigmoid", b.head(box, 1)), b.same("Sigmoid", scores))
        tables.append(b.op("Reshape", y, [0, 5 + classes, -1]))
    table = b.op("Transpose", b.op("Concat", *tables, axis=2), perm=[0, 2, 1])
    if not decode:
        return [table]

    grids = [b.with_axes("Unsqueeze", b.reshape(b.grid(x), -1, 2), [0]) for x in levels]
    strides = b.op("Concat", *(
        b.op("Expand", float(x.stride), b.op("Shape", grid)) for x, grid in zip(levels, grids)),
        axis=1)
    centre = b.op("Mul", b.op("Add", b.slice(table, 0, 2, 2), b.op("Concat", *grids, axis=1)),
                  strides)
    size = b.op("Mul", b.op("Exp", b.slice(table, 2, 4, -1)), strides)
    if decode == "concat":
        return [b.op("Concat", centre, size, b.slice(table, 4, END, 2), axis=-1)]
    cells = sum(b.side(x, 2) * b.side(x, 3) for x in levels)
    places = np.moveaxis(np.indices((1, cells, 4)), 0, -1)
    table = b.op("ScatterND", table, places[:, :, :2], centre)
    return [b.op("ScatterND", table, places[:, :, 2:], size)]


def yolov5_tail(b, levels, classes=2, anchors=3, raw_outputs=False, power=2.0):
    tables, raw = [], []
    for x in levels:
        y = b.head(x, anchors * (5 + classes))
        y = b.reshape(y, b.side(y, 0), anchors, 5 + classes, b.side(y, 2), b.side(y, 3))
        raw.append(b.op("Transpose", y, perm=[0, 1, 3, 4, 2]))
        centre, size, scores = b.split(b.op("Sigmoid", raw[-1]), [2, 2, 1 + classes], 4)
        centre = b.op("Add", b.op("Mul", centre, 2.0), b.op("Sub", b.grid(x), 0.5))
        size = b.op("Mul", b.op("Pow", b.op("Mul", size, 2.0), power),
                    b.random.uniform(5, 60, (1, anchors, 1, 1, 2)))
        y = b.op("Concat", b.op("Mul", centre, float(x.stride)), size, scores, axis=4)
        tables.append(b.reshape(y, b.side(x, 0), -1, 5 + classes))
    return [b.op("Concat", *tables, axis=1), *(raw if raw_outputs else [])]


def yolov8_tail(b, levels, classes=5, bins=16, offset=0.5, extra=0):
    """`extra` channels follow the scores, as masks and poses do."""
    batch = b.side(levels[0], 0)
    tables, points, strides = [], [], []
    for x in levels:
        y = b.concat(b.head(b.conv(x, 16, 3), 4 * bins), b.head(b.conv(x, 12, 3), classes + extra))
        tables.append(b.reshape(y, batch, y.channels, -1))
        points.append(b.op("Transpose", b.op("Flatten", b.grid(x), axis=2)))
        strides.append(b.op("Expand", float(x.stride), b.op("Shape", b.slice(points[-1], 0, 1, 0))))
    box, scores = b.split(b.op("Concat", *tables, axis=2), [4 * bins, classes + extra], 1)
    box = b.op("Softmax", b.op("Transpose", b.reshape(box, batch, 4, bins, -1), perm=[0, 3, 1, 2]),
               axis=3)
    box = b.op("Conv", b.op("Transpose", box, perm=[0, 3, 2, 1]),
               np.arange(bins).reshape(1, bins, 1, 1) * 1.0)
    box = b.with_axes("Squeeze", box, [1])
    # As PyTorch exports chunk().
    half = b.op("Div", b.op("Add", b.op("Gather", b.op("Shape", box), [1]), [1]), [2])
    points = b.op("Add", b.op("Concat", *points, axis=1), offset)
    low = b.op("Sub", points, b.op("Slice", box, [0], half, [1]))
    high = b.op("Add", points, b.op("Slice", box, half, [END], [1]))
    box = b.op("Concat", b.op("Div", b.op("Add", low, high), 2.0), b.op("Sub", high, low), axis=1)
    parts = [b.op("Mul", box, b.op("Concat", *strides, axis=1)),
             b.op("Sigmoid", b.slice(scores, 0, classes, 1))]
    return [b.op("Concat", *parts, *([b.slice(scores, classes, END, 1)] if extra else []), axis=1)]


TAILS = {"yunet": yunet_tail, "yolox": yolox_tail, "yolov5": yolov5_tail, "yolov8": yolov8_tail}


def make(family, body, spelling=Spelling(), names=None, **tail_options):
    b = Builder(spelling, 255 if family in ("yunet", "yolox") else 1)
    return b.model(TAILS[family](b, body(b), **tail_options), names)


def tiny_body(b):
    return [b.conv(b.conv(b.input, 4, 3, 2), 4, 3, 2)]
