#!/usr/bin/python3
"""Train a model for cudahog from two folders of pictures. Needs python3-opencv."""

import argparse
import sys
from pathlib import Path
from typing import Any, Iterator

import cv2
import numpy as np

# OpenCV's arrays and classes have no types.
Array = Any
Descriptor = Any

CELL = 8
MAX_WINDOW = 1024
RANDOM_BACKGROUNDS = 2000
HARD_BACKGROUNDS = 2000
ROUNDS = 3
SCALE_STEP = 1.2
SOFT_MARGIN = 0.01


def read_pictures(folder: Path) -> list[Array]:
    if not folder.is_dir():
        sys.exit(f"{folder} is not a folder")
    pictures = []
    for path in sorted(folder.rglob("*")):
        if not path.is_file():
            continue
        data = np.fromfile(path, np.uint8)
        picture = cv2.imdecode(data, cv2.IMREAD_GRAYSCALE) if data.size else None
        if picture is None:
            print(f"Skipping {path}, which is not a picture", file=sys.stderr)
        else:
            pictures.append(picture)
    if not pictures:
        sys.exit(f"{folder} holds no pictures")
    return pictures


def describe(hog: Descriptor, crop: Array) -> Array:
    return hog.compute(cv2.resize(crop, hog.winSize, interpolation=cv2.INTER_AREA)).ravel()


def parts(crop: Array) -> list[Array]:
    """Pieces of an object, which must not pass for a smaller object."""
    height, width = crop.shape
    return [crop[height * y // 5:height * (y + 3) // 5 + 1, width * x // 5:width * (x + 3) // 5 + 1]
            for x, y in ((0, 0), (1, 0), (2, 0), (1, 1), (0, 2), (2, 2))]


def levels(hog: Descriptor, picture: Array) -> Iterator[Array]:
    """The picture at ever smaller sizes that hold a window."""
    while picture.shape[1] >= hog.winSize[0] and picture.shape[0] >= hog.winSize[1]:
        yield picture
        picture = cv2.resize(picture, None, fx=1 / SCALE_STEP, fy=1 / SCALE_STEP)


def window_at(hog: Descriptor, level: Array, x: int, y: int) -> Array:
    return describe(hog, level[y:y + hog.winSize[1], x:x + hog.winSize[0]])


def random_windows(hog: Descriptor, scenes: list[Array]) -> Iterator[Array]:
    random = np.random.default_rng(0)
    for index in random.integers(len(scenes), size=RANDOM_BACKGROUNDS):
        scene = scenes[index]
        x, y = random.integers(np.subtract(scene.shape[::-1], hog.winSize) + 1)
        yield window_at(hog, scene, x, y)


def hardest_windows(hog: Descriptor, scenes: list[Array]) -> list[Array]:
    """The backgrounds that the model comes closest to taking for the object."""
    hits = []
    for index, scene in enumerate(scenes):
        places, scores = hog.detect(scene, hitThreshold=-1, winStride=(CELL, CELL))
        hits += [(score, index, x, y) for (x, y), score in zip(places, np.ravel(scores))]
    return [window_at(hog, scenes[index], x, y)
            for _, index, x, y in sorted(hits, reverse=True)[:HARD_BACKGROUNDS]]


def fit(hog: Descriptor, objects: list[Array], others: list[Array]) -> None:
    svm = cv2.ml.SVM_create()
    svm.setKernel(cv2.ml.SVM_LINEAR)
    svm.setC(SOFT_MARGIN)
    svm.setTermCriteria((cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 100_000, 1e-3))
    labels = np.array([1] * len(objects) + [-1] * len(others), np.int32)
    # Or the many backgrounds would outvote the few objects.
    svm.setClassWeights(np.array([1, max(len(others) / len(objects), 1)]))
    svm.train(np.array(objects + others), cv2.ml.ROW_SAMPLE, labels)
    # OpenCV's decision is positive for the lower label.
    weights = np.append(-svm.getSupportVectors()[0], svm.getDecisionFunction(0)[0])
    hog.setSVMDetector(weights.astype(np.float32))


def window_size(text: str) -> tuple[int, int]:
    width, height = map(int, text.lower().split("x"))
    if any(side % CELL or not 2 * CELL <= side <= MAX_WINDOW for side in (width, height)):
        raise argparse.ArgumentTypeError(
            f"each side must be a multiple of {CELL}, from {2 * CELL} to {MAX_WINDOW}")
    return width, height


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("objects", type=Path, help="a folder of crops, each of one object")
    parser.add_argument("backgrounds", type=Path, help="a folder of pictures without any")
    parser.add_argument("model", type=Path, help="the file to write, such as sign.yml")
    parser.add_argument("--window", type=window_size, default=(64, 64), metavar="WIDTHxHEIGHT",
                        help="the crops' shape, and the smallest size to find (default: 64x64)")
    parser.add_argument("--mirror", action="store_true", help="also learn the mirror images")
    arguments = parser.parse_args()
    if arguments.model.suffix not in (".yml", ".yaml", ".xml", ".json"):
        parser.error("the model's name must end in .yml, .yaml, .xml or .json")
    if not arguments.model.parent.is_dir():
        parser.error(f"{arguments.model.parent} is not a folder")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    hog = cv2.HOGDescriptor(arguments.window, (2 * CELL, 2 * CELL), (CELL, CELL), (CELL, CELL), 9)
    crops = read_pictures(arguments.objects)
    if arguments.mirror:
        crops += [cv2.flip(crop, 1) for crop in crops]
    scenes = [level for picture in read_pictures(arguments.backgrounds)
              for level in levels(hog, picture)]
    if not scenes:
        sys.exit(f"No picture in {arguments.backgrounds} is as large as the window")

    objects = [describe(hog, crop) for crop in crops]
    others = [describe(hog, part) for crop in crops for part in parts(crop)]
    others += random_windows(hog, scenes)
    fit(hog, objects, others)
    for _ in range(ROUNDS - 1):
        others += hardest_windows(hog, scenes)
        fit(hog, objects, others)
    hog.save(str(arguments.model), "hog")
    print(f"Wrote {arguments.model} from {len(objects)} objects and {len(others)} other windows")


if __name__ == "__main__":
    main()
