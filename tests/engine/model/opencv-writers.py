"""Each way in which the installed OpenCV saves a model gives the same model.

Put another OpenCV on PYTHONPATH to try that one.

usage: opencv-writers.py PRINT_DIGESTS
"""

import os
import pathlib
import subprocess
import sys
import tempfile
import unittest

try:
    import cv2
    import numpy as np
    cv2.HOGDescriptor, cv2.ml
except (ImportError, AttributeError):
    print("SKIP: OpenCV's Python module with HOG and SVMs is not installed")
    sys.exit(77)

PRINT_DIGESTS = os.path.abspath(sys.argv.pop())
SAMPLES = pathlib.Path(__file__).resolve().parent / "samples"
ENDINGS = [syntax + option for syntax in (".xml", ".yml", ".json")
           for option in ("", ".gz", "-b" + syntax + "?base64", "-b" + syntax + ".gz?base64")]
RANDOM = np.random.RandomState(1)
WEIGHTS = RANDOM.normal(0, 1, 37).astype("f")
WINDOWS = RANDOM.rand(12, 36).astype("f")
LABELS = np.array([1, -1] * 6, "i")


def descriptor(gamma=True, signed=False):
    return cv2.HOGDescriptor((16, 16), (16, 16), (8, 8), (8, 8), 9, 1, -1, 0, 0.2, gamma, 64,
                             signed)


def through_storage(*steps, mode=cv2.FILE_STORAGE_WRITE):
    def save(name):
        storage = cv2.FileStorage(name, mode)
        for step in steps:
            step(storage)
        storage.release()
    return save


def notes(storage):
    """What a program may save beside its model."""
    storage.writeComment("trained on \"set 2\": [a, b\nand {more")
    storage.write("note", "it's \"set 2\": [a, b # {c \\")
    storage.write("folder", "a/b (c)")
    storage.write("size", 3)
    storage.writeComment("at a line's end: [", True)
    storage.write("winSize", 16)
    storage.write("limit", float("inf"))
    storage.write("mean", np.ones((2, 2, 3), "B"))
    storage.write("nothing", "")
    storage.write("text", "caf\u00e9 <&> 100% // b\n\t- c")
    storage.write("url", "http://example.org/a")
    if hasattr(storage, "startWriteStruct"):
        storage.startWriteStruct("settings", cv2.FILE_NODE_MAP)
        storage.write("kernel", "linear")
        storage.write("winSize", 16)
        storage.startWriteStruct("empty", cv2.FILE_NODE_SEQ)
        storage.endWriteStruct()
        storage.endWriteStruct()


def linear_svm(kind):
    svm = cv2.ml.SVM_create()
    svm.setKernel(cv2.ml.SVM_LINEAR)
    svm.setType(kind)
    svm.setP(0.1)
    svm.setNu(0.5)
    is_regression = kind in (cv2.ml.SVM_EPS_SVR, cv2.ml.SVM_NU_SVR)
    svm.train(WINDOWS, cv2.ml.ROW_SAMPLE, LABELS.astype("f") if is_regression else LABELS)
    return svm


def weights_of(svm):
    sign = -1 if svm.getType() in (cv2.ml.SVM_C_SVC, cv2.ml.SVM_NU_SVC) else 1
    return sign * np.append(svm.getSupportVectors(), -svm.getDecisionFunction(0)[0])


class Writers(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.count = 0

    def assert_all_are(self, kind, reference, save, endings=ENDINGS):
        self.count += 1
        names = [f"{self.count} m{ending}" for ending in endings]
        for name in names:
            save(name)
        expected, *found = subprocess.check_output(
            [PRINT_DIGESTS, kind, reference, *(name.split("?")[0] for name in names)],
            encoding="utf-8", timeout=60).splitlines()
        self.assertRegex(expected, "^[0-9a-f]{64}$")
        self.assertEqual(dict(zip(names, found)), dict.fromkeys(names, expected))

    def assert_weights(self, weights, save, **options):
        np.savetxt("weights.txt", weights)
        self.assert_all_are("hog", "weights.txt", save, **options)

    def test_descriptors(self):
        hog = descriptor()
        hog.setSVMDetector(WEIGHTS)
        self.assert_weights(WEIGHTS, hog.save)
        self.assert_weights(WEIGHTS, lambda name: hog.save(name, "my-object"))

    def test_flags_of_descriptors(self):
        hog = descriptor(gamma=False, signed=True)
        hog.setSVMDetector((np.append(np.arange(36) - 18, -6) / 4).astype("f"))
        text = (SAMPLES / "descriptor.yml").read_text()
        pathlib.Path("flags.yml").write_text(
            text.replace("Correction: 1", "Correction: 0").replace("Gradient: 0", "Gradient: 1"))
        self.assert_all_are("hog", "flags.yml", hog.save)

    def test_matrices(self):
        for weights in (WEIGHTS, WEIGHTS.astype("d").reshape(1, -1),
                        *((WEIGHTS * 30).astype(kind) for kind in "bhi"),
                        *(abs(WEIGHTS * 90).astype(kind) for kind in "BH")):
            self.assert_weights(weights, through_storage(
                lambda storage: storage.writeComment("weights, then the bias"),
                lambda storage: storage.write("w", weights)))

    def test_kinds_of_svm(self):
        for kind in ("C_SVC", "NU_SVC", "ONE_CLASS", "EPS_SVR", "NU_SVR"):
            with self.subTest(kind):
                svm = linear_svm(getattr(cv2.ml, "SVM_" + kind))
                self.assert_weights(weights_of(svm), svm.save)

    def test_svm_with_weighted_classes_and_searched_parameters(self):
        svm = linear_svm(cv2.ml.SVM_C_SVC)
        svm.setClassWeights(np.array([0.3, 0.7]))
        svm.trainAuto(WINDOWS, cv2.ml.ROW_SAMPLE, (LABELS + 1) // 2, 2)
        self.assert_weights(weights_of(svm), svm.save)

    def test_svm_written_into_a_storage(self):
        svm = linear_svm(cv2.ml.SVM_C_SVC)

        def named(storage):
            svm.write(storage, "my_svm")

        def nested(storage):
            storage.startWriteStruct("models", cv2.FILE_NODE_MAP)
            named(storage)
            storage.endWriteStruct()

        def appended(name):
            through_storage(notes)(name)
            through_storage(named, mode=cv2.FILE_STORAGE_APPEND)(name)

        for steps in ([svm.write], [named], [notes, svm.write], [named, notes], [notes, named]):
            self.assert_weights(weights_of(svm), through_storage(*steps))
        self.assert_weights(weights_of(svm), appended, endings=[".xml", ".yml", ".json"])
        if hasattr(cv2.FileStorage, "startWriteStruct"):
            self.assert_weights(weights_of(svm), through_storage(nested))

    def test_svm_by_gradient_descent(self):
        svm = cv2.ml.SVMSGD_create()
        svm.setOptimalParameters()
        svm.setTermCriteria((cv2.TERM_CRITERIA_COUNT, 100, 0))
        svm.train(WINDOWS, cv2.ml.ROW_SAMPLE, LABELS.astype("f").reshape(-1, 1))
        weights = np.append(svm.getWeights(), svm.getShift())
        np.testing.assert_array_equal(
            WINDOWS @ weights[:-1] + weights[-1] > 0, svm.predict(WINDOWS)[1].ravel() > 0)
        self.assert_weights(weights, svm.save)

    def test_converted_cascades(self):
        old = "/usr/share/opencv4/haarcascades/haarcascade_{}_plate_rus_16stages.xml"
        # OpenCV 3 converts to YAML that it cannot read itself.
        endings = [ending for ending in ENDINGS if cv2.__version__ >= "4" or "yml" not in ending]
        for source in filter(os.path.exists, [
                str(SAMPLES / "old-tree.xml"), old.format("licence"), old.format("license")]):
            self.assertTrue(cv2.CascadeClassifier_convert(source, "converted.xml"))
            self.assert_all_are("cascade", "converted.xml",
                                lambda name: cv2.CascadeClassifier_convert(source, name), endings)


unittest.main()
