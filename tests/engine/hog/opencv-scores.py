"""The exact HOG arithmetic and the loaders, on files that OpenCV writes.

usage: opencv-scores.py PRINT_SCORES
"""

import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

SAMPLES = pathlib.Path(os.environ["DETECT_TEST_SAMPLES"])
try:
    import cv2
    import numpy as np
    cv2.HOGDescriptor
except (ImportError, AttributeError):
    print("SKIP: OpenCV's Python module with HOG is not installed")
    sys.exit(77)
if not (SAMPLES / "vtest.avi").exists():
    print("SKIP: OpenCV's sample vtest.avi is not installed")
    sys.exit(77)

PRINT_SCORES = sys.argv.pop()
PADDING = 24
CV_CPU_AVX2 = 11
# OpenCV fuses the same multiply-adds as we do only with AVX2.
ERROR = 0 if cv2.checkHardwareSupport(CV_CPU_AVX2) else 1e-5


def descriptor(window, block=(16, 16), stride=(8, 8), cell=(8, 8), bins=9, sigma=-1,
               gamma=True, signed=False):
    return cv2.HOGDescriptor(window, block, stride, cell, bins, 1, sigma, 0, 0.2, gamma, 64,
                             signed)


class Scores(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        frame = cv2.VideoCapture(str(SAMPLES / "vtest.avi")).read()[1]
        cls.gray = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)[190:350, 200:331].copy()

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def ours(self, model, padding=PADDING):
        self.gray.tofile(self.folder / "gray")
        output = subprocess.check_output(
            [PRINT_SCORES, model, self.folder / "gray", str(self.gray.shape[1]), str(padding)])
        return np.array(output.split(), float)

    def assert_scores(self, model, hog):
        expected = hog.detect(self.gray, -1e9, hog.blockStride, (PADDING, PADDING))[1].ravel()
        self.assertGreater(len(expected), 100)
        np.testing.assert_allclose(self.ours(model), expected, rtol=0, atol=ERROR)

    def test_built_in(self):
        people, daimler = descriptor((64, 128)), descriptor((48, 96), gamma=False)
        people.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
        daimler.setSVMDetector(cv2.HOGDescriptor_getDaimlerPeopleDetector())
        self.assert_scores("people", people)
        self.assert_scores("daimler", daimler)

    def test_saved_descriptors(self):
        random = np.random.default_rng(1)
        for name, hog in {
            "signed.yml": descriptor((40, 24), signed=True, sigma=2.5),
            "six-cells.xml": descriptor((36, 48), (18, 8), (6, 8), (6, 4), 7, gamma=False),
            "one-cell.json": descriptor((24, 24), (8, 8), (4, 4), (8, 8), 18, signed=True),
            "odd-cells.yml": descriptor((27, 39), (15, 15), (4, 8), (5, 3), 5),
        }.items():
            with self.subTest(name):
                hog.setSVMDetector(random.normal(0, 0.1, hog.getDescriptorSize() + 1))
                hog.save(str(self.folder / name))
                self.assert_scores(self.folder / name, hog)

    def test_trained_svms_score_their_objects_above_0(self):
        windows = descriptor((64, 128)).compute(self.gray, (8, 8)).reshape(-1, 3780)
        is_object = np.arange(len(windows)) % 3 == 0
        for name, kind, labels in [
            ("classes.xml", cv2.ml.SVM_C_SVC, np.where(is_object, 1, -1).astype("i")),
            ("binary.yml", cv2.ml.SVM_C_SVC, is_object.astype("i")),
            ("first.json", cv2.ml.SVM_C_SVC, np.where(is_object, 1, 2).astype("i")),
            ("regression.yml", cv2.ml.SVM_EPS_SVR, np.where(is_object, 1, -1).astype("f")),
        ]:
            with self.subTest(name):
                svm = cv2.ml.SVM_create()
                svm.setKernel(cv2.ml.SVM_LINEAR)
                svm.setType(kind)
                svm.setP(0.1)
                svm.train(windows, cv2.ml.ROW_SAMPLE, labels)
                svm.save(str(self.folder / name))
                raw = svm.predict(windows, flags=cv2.ml.STAT_MODEL_RAW_OUTPUT)[1].ravel()
                scores = self.ours(self.folder / name, padding=0)
                np.testing.assert_array_equal(scores > 0, is_object)
                np.testing.assert_allclose(abs(scores), abs(raw), rtol=0, atol=1e-5)


unittest.main()
