#!/usr/bin/env python3
"""Compare raw hits and grouped boxes with those of OpenCV's CPU detectors.

usage: opencv.py SCAN_PROGRAM COMPARISON
"""

import lzma
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path


def skip(reason):
    print(f"SKIP: {reason}")
    sys.exit(77)


try:
    import cv2
    import numpy as np
except ImportError:
    skip("OpenCV, the oracle, is missing: install python3-opencv")
else:
    import make_models

FACES = make_models.PACKAGED / "haarcascades/haarcascade_frontalface_default.xml"
EYES = make_models.PACKAGED / "haarcascades/haarcascade_eye.xml"


class Cascade:
    flags = []

    def __init__(self, path, name=None):
        self.name = name or path
        self.oracle = cv2.CascadeClassifier(str(path))
        self.window = self.oracle.getOriginalWindowSize()

    def detect(self, gray, neighbors, factor=1.1, min_width=0, min_height=0, max_width=0,
               max_height=0):
        boxes, counts = self.oracle.detectMultiScale2(
            gray, factor, neighbors, 0, (min_width, min_height), (max_width, max_height))
        return [(*box, count if neighbors else 1) for box, count in zip(boxes, np.ravel(counts))]


class Hog:
    flags = ["--hog"]

    def __init__(self, name, weights=None, oracle=None):
        self.name = name
        self.oracle = oracle or cv2.HOGDescriptor()
        if weights is None:
            assert self.oracle.load(str(name))
        else:
            self.oracle.setSVMDetector(np.float32(weights))

    def detect(self, gray, neighbors, factor=1.1, threshold=0, stride=8, padding=0):
        # OpenCV would crash.
        if (np.add(gray.shape[::-1], 2 * padding) < self.oracle.winSize).any():
            return []
        boxes, scores = self.oracle.detectMultiScale(
            gray, threshold, (stride, stride), (padding, padding), factor, neighbors)
        return [(*box, score) for box, score in zip(boxes, np.ravel(scores))]


def people():
    return Hog("people", cv2.HOGDescriptor_getDefaultPeopleDetector())


def daimler():
    return Hog("daimler", cv2.HOGDescriptor_getDaimlerPeopleDetector(),
               cv2.HOGDescriptor((48, 96), (16, 16), (8, 8), (8, 8), 9))


@cache
def sample(name):
    path = Path(os.environ["DETECT_TEST_SAMPLES"]) / name
    if not path.exists():
        skip("OpenCV's samples are missing: install opencv-doc")
    if path.suffix != ".avi":
        return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    capture = cv2.VideoCapture(str(path))
    for _ in range(20):
        capture.grab()
    return cv2.cvtColor(capture.retrieve()[1], cv2.COLOR_BGR2GRAY)


def portrait():
    return sample("Megamind.avi")[::2, :701:2]


def street():
    return sample("vtest.avi")[90:340, 330:741]


def users_model(name):
    folder = os.environ.get("DETECT_TEST_MODELS")
    if not folder:
        skip("no folder of users' models: configure with -Dtest-models=FOLDER")
    return Path(folder) / name


def random_crop(rng, gray, least, most):
    w, h = (rng.integers(low, min(high, side) + 1)
            for low, high, side in zip(least, most, gray.shape[::-1]))
    x, y = rng.integers(gray.shape[1] - w + 1), rng.integers(gray.shape[0] - h + 1)
    return gray[y:y + h, x:x + w]


def scan(model, gray, neighbors, parents=(), **options):
    """Return our rows of min-neighbors, parent, x, y, w, h, neighbors and score."""
    options.update(width=gray.shape[1], height=gray.shape[0], neighbors=neighbors)
    command = [sys.argv[1], str(model.name), *model.flags]
    command += [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    command += ["--parent=" + ",".join(map(str, box)) for box in parents]
    output = subprocess.run(command, input=gray.tobytes(), stdout=subprocess.PIPE, check=True)
    return np.array(output.stdout.split(), float).reshape(-1, 8)


def assert_same(ours, theirs, case, pixels=0):
    """Compare our rows with OpenCV's of x, y, w, h and score, in any order."""
    ours, theirs = ours[:, [2, 3, 4, 5, 7]], np.array(theirs, float).reshape(-1, 5)
    assert len(ours) == len(theirs), f"{case}: {len(ours)} boxes for OpenCV's {len(theirs)}"
    ours, theirs = (rows[np.lexsort(rows.T[::-1])] for rows in (ours, theirs))
    wrong = (abs(ours - theirs) > [0, 0, pixels, pixels, 1e-4]).any(axis=1)
    assert not wrong.any(), f"{case}: {ours[wrong][:3]} for OpenCV's {theirs[wrong][:3]}"


def compare(model, gray, neighbors=2, **options):
    """Return how many raw hits and groups agreed."""
    gray = np.ascontiguousarray(gray)
    ours, counts = scan(model, gray, neighbors, **options), []
    for least in (0, neighbors):
        theirs = model.detect(gray, least, **options)
        assert_same(ours[ours[:, 0] == least], theirs,
                    f"{model.name} {gray.shape[::-1]} {least} {options}")
        counts.append(len(theirs))
    return np.array(counts)


def require(name, counts, hits, groups=0):
    """Agreeing on nothing would prove nothing."""
    print(f"{name}: {counts[0]} raw hits and {counts[1]} groups agree")
    assert counts[0] >= hits and counts[1] >= groups


def packaged_paths():
    paths = make_models.packaged_cascades()
    if not paths:
        skip("OpenCV's cascades are missing: install opencv-data")
    return paths


def packaged(folder):
    pictures = [portrait(), street(), sample("messi5.jpg")[:300, 60:460]]
    total = 0
    for path in packaged_paths():
        model = Cascade(path)
        counts = sum(compare(model, gray, 1, factor=1.15) for gray in pictures)
        print(path.name, *counts)
        total += counts
    require(f"{len(packaged_paths())} cascades", total, 1000, 40)


def random_limits(rng, window):
    """OpenCV ignores a maximum that is set on one axis only, so both are."""
    limits = {}
    if rng.random() < 0.4:
        limits["min_width"], limits["min_height"] = rng.integers(np.multiply(window, 4))
    if rng.random() < 0.4:
        limits["max_width"], limits["max_height"] = rng.integers(1, np.multiply(window, 6))
    return limits


def cut(folder):
    packaged_paths()
    rng = np.random.default_rng(3)
    total = 0
    for path in make_models.write_cut(folder):
        model = Cascade(path)
        for name in ("graf1.png", "vtest.avi", "messi5.jpg") * 4:
            gray = random_crop(rng, sample(name), np.subtract(model.window, 2), (150, 130))
            total += compare(model, gray, rng.integers(1, 5), factor=rng.uniform(1.04, 1.6),
                             **random_limits(rng, model.window))
    # The fifth level of this one loses its last row.
    total += compare(Cascade(folder / "cut" / FACES.name), sample("graf1.png")[:240, :320],
                     min_width=0, max_width=36, max_height=36)
    require("cut cascades", total, 50000, 300)


def compare_stage_tree(path, root, gray, folder):
    union = set()
    for chain in make_models.chains(root):
        model = Cascade(make_models.write_xml(folder / "chain.xml", chain), path)
        hits = set(model.detect(gray, 0))
        assert hits - union, "this chain adds nothing"
        union |= hits
    ours = scan(model, gray, 1)
    assert_same(np.unique(ours[ours[:, 0] == 0], axis=0), list(union), path)
    require(path.name, (len(union), 0), 10)


def made_up(folder):
    for path in make_models.write_made_up(folder):
        if path.stem == "stage_tree":
            compare_stage_tree(path, make_models.read_xml(path.read_bytes()), portrait(), folder)
            continue
        model = Cascade(path)
        width, height = np.add(model.window, 150)
        gray = sample("graf1.png")[100:100 + height, 100:100 + width]
        require(path.name, compare(model, gray, factor=1.13), 50, 1)


def users_cascades(folder):
    blank_line = users_model("head_lbp_leading_newline.xml")
    (folder / "head.xml").write_bytes(blank_line.read_bytes().lstrip())
    models = [Cascade(folder / "head.xml", blank_line)] + [
        Cascade(users_model(name)) for name in
        ("cars_old.xml", "palm_old_tree_crlf.xml", "plate_br_lbp_crlf.xml", "banana_haar.xml")]
    for model in models:
        counts = sum(compare(model, sample(name), 1, factor=1.2)
                     for name in ("messi5.jpg", "imageTextN.png", "fruits.jpg"))
        require(model.name, counts, 1)

    tree = folder / "alt_tree.xml"
    tree.write_bytes(lzma.decompress(users_model("frontalface_alt_tree_old.xml.xz").read_bytes()))
    gray = np.hstack([portrait(), sample("messi5.jpg")[:264]])
    compare_stage_tree(tree, make_models.read_xml(tree.read_bytes()), gray, folder)


def hog(folder):
    rng = np.random.default_rng(4)
    for model in (people(), daimler()):
        total = compare(model, cv2.resize(street(), None, fx=1.5, fy=1.5), factor=1.05)
        for stride, padding in ((8, 0), (8, 5), (8, 32), (4, 6), (16, 8), (6, 3), (12, 16), (3, 1),
                                (24, 0), (1, 0)) * 2:
            most = (80, 136) if stride < 4 else (300, 250)
            total += compare(model, random_crop(rng, street(), (70, 132), most),
                             rng.integers(1, 4), factor=rng.uniform(1.03, 1.4),
                             threshold=rng.uniform(-9, -2), stride=stride, padding=padding)
        # A picture that only its padding makes large enough, and the cap of 64 levels.
        total += compare(model, street()[:90, :40], threshold=-100, padding=70)
        total += compare(model, street()[:, :128], threshold=-2, factor=1.01, stride=16)
        require(model.name, total, 2000, 15)


def hog_geometries(folder):
    for path in make_models.write_hog(folder):
        model = Hog(path)
        width, height = np.add(model.oracle.winSize, 61)
        gray = sample("graf1.png")[200:200 + height, 200:200 + width]
        # OpenCV can pad only if the two strides' common divisor is a power of two.
        total = sum(compare(model, gray, 1, factor=1.2, threshold=-2, stride=stride, padding=pad)
                    for stride, pad in ((8, 7), (6, 0), (20, 0), (14, 20)))
        require(path.name, total, 50)


def users_hog(folder):
    svm = cv2.ml.SVM_load(str(users_model("hog_ml_svm.xml")))
    rho, alpha, _ = svm.getDecisionFunction(0)
    svm_weights = [*-(alpha @ svm.getSupportVectors())[0], rho]
    weights = users_model("hog_weights.txt")
    for model in (Hog(users_model("hog_detector_crlf.yml")), Hog(weights, np.loadtxt(weights)),
                  Hog(users_model("hog_ml_svm.xml"), svm_weights)):
        total = sum(compare(model, street()[:200, 100:300], threshold=-3, stride=stride,
                            padding=padding, factor=factor)
                    for stride, padding, factor in ((8, 0, 1.05), (4, 8, 1.3), (12, 3, 1.1)))
        require(model.name, total, 100, 1)


def upscale(folder):
    packaged_paths()
    for model, gray in ((Cascade(FACES), portrait()[::4, ::4]), (people(), street()[:, 100:])):
        height, width = gray.shape
        total = np.zeros(2, int)
        for factor in (1.37, 2, 2.5):
            size = round(width * factor), round(height * factor)
            large = cv2.resize(gray, size, interpolation=cv2.INTER_LINEAR_EXACT)
            zoom = np.tile(np.divide((width, height), size), 2)
            ours = scan(model, gray, 2, upscale=factor)
            for i, least in enumerate((0, 2)):
                theirs = [(*np.rint(row[:4] * zoom), row[4]) for row in model.detect(large, least)]
                # A box at the edge is clipped before it is rounded there, and after it here.
                assert_same(ours[ours[:, 0] == least], theirs, f"{model.name} {factor}", pixels=1)
                total[i] += len(theirs)
        require(model.name, total, 20, 2)


def parents(folder):
    packaged_paths()
    rng = np.random.default_rng(5)
    gray = sample("Megamind.avi")
    face = max(Cascade(FACES).detect(gray, 3, factor=1.3), key=lambda row: row[4])[:4]
    boxes = [face, face, (-30, -20, 130, 170), (620, 350, 200, 200),
             (800, 10, 50, 50), (5, 5, 10, 10), *rng.integers(70, 300, (4, 4))]
    for model, options in ((Cascade(EYES), {}), (Cascade(EYES), {"min_width": 30}),
                           (people(), {"threshold": -2, "padding": 8})):
        ours, total = scan(model, gray, 2, boxes, **options), np.zeros(2, int)
        for parent, (x, y, w, h) in enumerate(boxes):
            crop = gray[max(y, 0):y + h, max(x, 0):x + w].copy()
            corner = [max(x, 0), max(y, 0), 0, 0, 0]
            for i, least in enumerate((0, 2)):
                theirs = model.detect(crop, least, **options) if crop.size else []
                assert_same(ours[(ours[:, 0] == least) & (ours[:, 1] == parent)],
                            [np.add(row, corner) for row in theirs], f"{model.name} {parent}")
                total[i] += len(theirs)
        require(model.name, total, 20, 2)


def main():
    if not hasattr(cv2, "CascadeClassifier"):
        skip("this OpenCV has no detectors: install python3-opencv")
    # With more threads, OpenCV's HOG now and then pairs scores with the wrong boxes.
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        globals()[sys.argv[2].replace("-", "_")](Path(folder))


if __name__ == "__main__":
    main()
