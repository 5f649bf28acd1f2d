#!/usr/bin/env python3
"""Write models that exercise a scanner better than the packaged ones do.

cut/      every packaged cascade, cut to three stages so that it hits often
made-up/  random cascades of the kinds that no packaged file has
hog/      random HOG models of other geometries
"""

import argparse
import copy
import re
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np

PACKAGED = Path("/usr/share/opencv4")

# window, block, block stride, cell, bins, gamma, signed
HOG_MODELS = {
    "no_gamma": ((64, 128), (16, 16), (8, 8), (8, 8), 9, 0, 0),
    "signed": ((48, 48), (16, 16), (8, 8), (8, 8), 9, 1, 1),
    "wide": ((128, 40), (16, 16), (8, 8), (8, 8), 9, 1, 0),
    "one_block": ((16, 16), (16, 16), (8, 8), (8, 8), 9, 0, 1),
    "small_cells": ((32, 32), (8, 8), (4, 4), (4, 4), 9, 1, 0),
    "three_cells": ((42, 54), (18, 18), (6, 6), (6, 6), 12, 1, 1),
    "one_cell": ((40, 40), (10, 10), (10, 10), (10, 10), 5, 0, 0),
    "oblong": ((48, 60), (16, 24), (8, 12), (8, 6), 18, 1, 1),
}


def packaged_cascades(folder=PACKAGED):
    return sorted(folder.glob("*cascades/*.xml"))


def read_xml(data):
    # Some licence comments contain "--", which XML forbids.
    return ET.fromstring(re.sub(rb"<!--.*?-->", b"", data, flags=re.S).strip())


def write_xml(path, root):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = ET.tostring(root, encoding="unicode").replace("</_>", "</_>\n")
    path.write_text(f'<?xml version="1.0"?>\n{text}\n')
    return path


def cut(root, n_stages):
    model = root[0]
    del model.find("stages")[n_stages:]
    if model.find("features") is not None:
        model.find("stageNum").text = str(n_stages)
        stride = 11 if model.findtext("featureType").strip() == "LBP" else 4
        features, used = list(model.find("features")), []
        for nodes in model.iter("internalNodes"):
            words = nodes.text.split()
            for i in range(2, len(words), stride):
                used.append(features[int(words[i])])
                words[i] = str(len(used) - 1)
            nodes.text = " ".join(words)
        model.find("features")[:] = used
    return root


def chains(root):
    """Yield a linear cascade for each path through an old-format stage tree."""
    parents = [int(stage.findtext("parent")) for stage in root[0].find("stages")]
    for last in sorted(set(range(len(parents))) - set(parents)):
        path = [last]
        while parents[path[0]] >= 0:
            path.insert(0, parents[path[0]])
        chain = copy.deepcopy(root)
        stages = chain[0].find("stages")
        stages[:] = [stages[i] for i in path]
        for i, stage in enumerate(stages):
            stage.find("parent").text, stage.find("next").text = str(i - 1), "-1"
        yield chain


def tag(name, *content):
    return f"<{name}>{' '.join(map(str, content))}</{name}>"


def items(name, contents):
    return tag(name, *(tag("_", content) for content in contents))


def random_rect(rng, window, tilted):
    width, height = window
    if not tilted:
        w, h = rng.integers(1, width + 1), rng.integers(1, height + 1)
        return rng.integers(width - w + 1), rng.integers(height - h + 1), w, h
    w, h = rng.integers(1, min(window) // 2 + 1, 2)
    return rng.integers(h, width - w + 1), rng.integers(height - w - h + 1), w, h


def haar_feature(rng, window, tilted=False, fractional=False):
    """Rectangles whose weights about cancel on a plain picture, as trained ones do."""
    tilted = tilted and rng.random() < 0.5
    rects = [random_rect(rng, window, tilted) for _ in range(rng.integers(2, 4))]
    rects.sort(key=lambda rect: -rect[2] * rect[3])
    areas = [w * h for _, _, w, h in rects]
    weights = [-1] + [areas[0] / area / (len(rects) - 1) for area in areas[1:]]
    if not fractional:
        weights = [round(weight) or 1 for weight in weights]
    lines = (" ".join(map(str, (*rect, float(w)))) for rect, w in zip(rects, weights))
    return items("rects", lines) + tag("tilted", int(tilted))


def lbp_feature(rng, window):
    w, h = (rng.integers(1, side // 3 + 1) for side in window)
    x, y = rng.integers(window[0] - 3 * w + 1), rng.integers(window[1] - 3 * h + 1)
    return tag("rect", x, y, w, h)


def random_links(rng, n_nodes):
    """Left and right of each node of a random tree; leaves count down from 0."""
    links = np.zeros((n_nodes, 2), int)
    for node in range(1, n_nodes):
        links[tuple(rng.choice(np.argwhere(links[:node] == 0)))] = node
    # OpenCV takes a stump's leaves in order, whatever its links say.
    links[links == 0] = -rng.permutation(n_nodes + 1) if n_nodes > 1 else (0, -1)
    return links


def random_cascade(rng, window, lbp=False, max_nodes=1, **haar):
    features, stages = [], []
    for n_trees in (3, 5, 8, 13):
        trees = []
        for _ in range(n_trees):
            links, nodes = random_links(rng, rng.integers(1, max_nodes + 1)), []
            for left, right in links:
                test = rng.integers(-2**31, 2**31, 8) if lbp else [rng.normal(0, 0.01)]
                nodes += [left, right, len(features), *test]
                features.append(lbp_feature(rng, window) if lbp
                                else haar_feature(rng, window, **haar))
            leaves = rng.uniform(-1, 1, len(links) + 1)
            trees.append(tag("internalNodes", *nodes) + tag("leafValues", *leaves - leaves.mean()))
        stages.append(tag("maxWeakCount", n_trees) + tag("stageThreshold", -0.2)
                      + items("weakClassifiers", trees))
    return ET.fromstring(tag("opencv_storage", tag(
        "cascade", tag("stageType", "BOOST"), tag("featureType", "LBP" if lbp else "HAAR"),
        tag("width", window[0]), tag("height", window[1]),
        tag("stageParams", tag("maxWeakCount", 13)),
        tag("featureParams", tag("maxCatCount", 256 if lbp else 0)),
        tag("stageNum", len(stages)), items("stages", stages), items("features", features))))


def random_stage_tree(rng, window=(20, 20)):
    """A trunk of two stages, then two branches, the first of which forks again."""
    stages = []
    for parent, sibling in ((-1, -1), (0, -1), (1, 3), (1, -1), (2, 6), (3, -1), (2, -1)):
        trees = [
            tag("_", tag("feature", haar_feature(rng, window)), tag("threshold", 0.0),
                tag("left_val", -leaf), tag("right_val", leaf))
            for leaf in rng.uniform(-1, 1, 5)
        ]
        stages.append(items("trees", trees) + tag("stage_threshold", 0.2)
                      + tag("parent", parent) + tag("next", sibling))
    root = ET.fromstring(tag("opencv_storage",
                             tag("tree", tag("size", *window), items("stages", stages))))
    root[0].set("type_id", "opencv-haar-classifier")
    return root


def made_up_cascades():
    rng = np.random.default_rng(1)
    return {
        "lbp_trees": random_cascade(rng, (24, 30), lbp=True, max_nodes=6),
        "lbp_256": random_cascade(rng, (256, 256), lbp=True),
        "haar_trees": random_cascade(rng, (21, 17), max_nodes=6, tilted=True),
        "haar_fractional": random_cascade(rng, (24, 24), fractional=True, tilted=True),
        "haar_tiny": random_cascade(rng, (5, 4)),
        "haar_100": random_cascade(rng, (100, 60), tilted=True),
        "haar_256": random_cascade(rng, (256, 256), tilted=True),
        "stage_tree": random_stage_tree(rng),
    }


def random_hog(rng, window, block, stride, cell, bins, gamma, signed):
    blocks = np.prod((np.subtract(window, block)) // stride + 1)
    length = blocks * np.prod(np.floor_divide(block, cell)) * bins
    weights = rng.normal(0, 2 / np.sqrt(blocks), length)
    weights = [f"{weight:.8e}" for weight in (*weights - weights.mean(), -2)]
    keys = {
        "winSize": list(window), "blockSize": list(block), "blockStride": list(stride),
        "cellSize": list(cell), "nbins": bins, "derivAperture": 1, "winSigma": -1,
        "histogramNormType": 0, "L2HysThreshold": 0.2, "gammaCorrection": gamma, "nlevels": 64,
        "signedGradient": signed, "SVMDetector": "[ " + ",\n       ".join(weights) + " ]",
    }
    return "%YAML:1.0\n---\nmodel: !!opencv-object-detector-hog\n" + "".join(
        f"   {key}: {value}\n" for key, value in keys.items())


def write_cut(folder, packaged=PACKAGED):
    return [write_xml(folder / "cut" / path.name, cut(read_xml(path.read_bytes()), 3))
            for path in packaged_cascades(packaged)]


def write_made_up(folder):
    return [write_xml(folder / "made-up" / f"{name}.xml", root)
            for name, root in made_up_cascades().items()]


def write_hog(folder):
    rng = np.random.default_rng(2)
    paths = [folder / "hog" / f"{name}.yml" for name in HOG_MODELS]
    (folder / "hog").mkdir(parents=True, exist_ok=True)
    for path in paths:
        path.write_text(random_hog(rng, *HOG_MODELS[path.stem]))
    return paths


def main():
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--packaged", type=Path, default=PACKAGED,
                        help="the folder that holds haarcascades/ and lbpcascades/")
    options = parser.parse_args()
    folder = options.folder
    for path in write_cut(folder, options.packaged) + write_made_up(folder) + write_hog(folder):
        print(path)


if __name__ == "__main__":
    main()
