"""Compares made-up networks of every family with ONNX Runtime."""

import unittest
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

import oracle
from graph_builder import Spelling
from made_up_graphs import (awkward_body, csp_body, make, split_body, tangled_body, tiny_body,
                            yunet_body)

SPELLINGS = [
    Spelling(opset=11),
    Spelling(opset=12, dynamic=True, constant_nodes=True, batch_norm=True),
    Spelling(opset=17, half=True, shuffled=True),
    Spelling(opset=18, half=True, typed_fields=True, dynamic=True),
    Spelling(opset=22, typed_fields=True, batch=2, size=(32, 224)),
]


class Agreement(unittest.TestCase):
    def check(self, family, body, spelling=Spelling(), size=None, **options):
        """Runs the file at `size`, against one that is written for that. Counts its steps."""
        size = size or spelling.size
        picture = oracle.make_picture(size)
        facts, found = oracle.run_network(make(family, body, spelling, **options), size, picture)
        reference = make(family, body, replace(spelling, size=size), **options)
        expected = oracle.decode(family, oracle.run_oracle(reference, family, picture), size)

        self.assertEqual(facts["family"], [family])
        self.assertEqual(
            facts["declared"], ["0x0" if spelling.dynamic else "{1}x{0}".format(*spelling.size)])
        # Scores that hardly differ would agree whatever was computed.
        self.assertGreater(expected[1].max(axis=1).std(), 0.01)
        print(f"{self.id()}: {oracle.compare(found, expected)}")
        return Counter(facts["step"])

    def check_spellings(self, family, body, **options):
        """Returns the steps, which must not depend on the spelling."""
        counts = []
        for spelling in SPELLINGS:
            with self.subTest(spelling):
                counts.append(self.check(family, body, spelling, **options))
                self.assertEqual(counts[-1], counts[0])
        return counts[0]

    def test_yunet(self):
        self.assertEqual(self.check_spellings("yunet", yunet_body), {
            "stem": 1, "point-depth": 5, "point-depth+second": 4, "point-depth+addend": 2})

    def test_yolox(self):
        steps = self.check_spellings("yolox", partial(csp_body, separable=True))
        self.assertEqual((steps["depth-point+addend"], steps["depthwise"], steps["combine"]),
                         (3, 0, 1))

    def test_yolox_that_decodes(self):
        self.check_spellings("yolox", csp_body, decode="concat")
        self.check("yolox", csp_body, decode="assign")

    def test_yolox_whose_parts_have_equal_sizes(self):
        for classes in (1, 4):
            self.check("yolox", csp_body, classes=classes)

    def test_yolov5(self):
        steps = self.check_spellings("yolov5", partial(csp_body, stem=6))
        self.assertEqual((steps["dense+addend"], steps["dense+second"]), (3, 3))

    def test_early_yolov5(self):
        self.check("yolov5", partial(csp_body, act="HardSwish"), raw_outputs=True, anchors=4)

    def test_yolov5_with_four_levels(self):
        self.check("yolov5", partial(csp_body, stem=6, n_levels=4), Spelling(size=(192, 320)))

    def test_yolov8(self):
        self.assertEqual(self.check_spellings("yolov8", split_body)["combine"], 1)
        self.check("yolov8", split_body, classes=1, bins=7)

    def test_yolo11(self):
        steps = self.check_spellings("yolov8", partial(split_body, attention=(2, 8, 16, False)))
        self.assertEqual(steps["attention"], 1)
        self.check("yolov8", partial(split_body, attention=(1, 32, 64, True)))
        self.check("yolov8", partial(split_body, attention=(3, 24, 8, True)), size=(352, 416))

    def test_odd_channel_counts(self):
        self.check("yunet", partial(yunet_body, width=5))
        self.check("yunet", partial(yunet_body, width=19))
        self.check("yolox", partial(csp_body, width=7, separable=True), classes=91)
        self.check("yolov5", partial(csp_body, width=11, stem=3), classes=1)
        self.check("yolov8", partial(split_body, width=5))

    def test_awkward_layers(self):
        for spelling in SPELLINGS:
            with self.subTest(spelling):
                self.check("yolox", awkward_body, spelling)

    def test_tangled_layers(self):
        for seed in range(3, 20):
            with self.subTest(seed):
                self.check(("yunet", "yolox")[seed % 2], partial(tangled_body, seed=seed))

    def test_other_sizes_than_declared(self):
        for size in ((32, 32), (224, 96)):
            self.check("yunet", yunet_body, size=size)
            self.check("yolox", csp_body, size=size, decode="concat")
            self.check("yolov5", csp_body, size=size)
            self.check("yolov8", split_body, size=size)

    def test_a_threshold_changes_no_candidate(self):
        """The CPU leaves out work for the cells that cannot pass."""
        def wide_branch(b, x):
            """Its classes are so sure that objectness decides."""
            x = b.depthwise(b.conv(b.conv(b.depthwise(b.conv(x, 8, 3)), 16), 8, 3), 5)
            return b.conv(x, 8, gain=12)

        size = (160, 224)
        picture = oracle.make_picture(size)
        for number, model in enumerate([
                make("yolox", csp_body, classes=20, class_branch=wide_branch),
                make("yolov8", split_body), make("yolov5", csp_body), make("yunet", yunet_body)]):
            every = oracle.run_network(model, size, picture)[1]
            for least in np.sort(every["confidence"])[[-1, -20, -200]]:
                with self.subTest(number, least=least):
                    found = oracle.run_network(model, size, picture, least)[1]
                    np.testing.assert_array_equal(found, every[every["confidence"] >= least])

    def test_values_past_16_bits(self):
        """The GPU must give way to the CPU, and never report an empty frame."""
        def loud_body(b):
            first, *others = csp_body(b)
            for gain in (1e3, 1e3, 1e-3, 1e-3):
                first = b.conv(first, 8, 3, act="Relu", gain=gain)
            return [first, *others]

        if oracle.ON_GPU:
            with self.assertRaisesRegex(oracle.Refused, "^device .*16-bit"):
                self.check("yolox", loud_body)
        else:
            self.check("yolox", loud_body)

    def test_memory_is_reused(self):
        facts, _ = oracle.run_network(make("yunet", yunet_body), (1088, 1920))
        stem, pooled = 960 * 544 * 16, 480 * 272 * 16
        self.assertEqual(int(facts["arena"][0]), stem + pooled)

    def test_class_names(self):
        for text, names in {
            "{0: 'person', 1: \"driver's seat\"}": ["person", "driver's seat"],
            '{"1": "v\\u00e9lo", "0": "猫"}': ["猫", "vélo"],
            "['a, b', 'c\\'d']": ["a, b", "c'd"],
            "{0: 'few'}": [], "['too', 'many', 'names']": [], "{0: 'a', 0: 'b'}": [],
            "['a', 'line\\x0abreak']": [], "['a', 'open": [],
        }.items():
            with self.subTest(text):
                model = make("yolov8", tiny_body, names=text, classes=2)
                self.assertEqual(oracle.run_network(model, (32, 32))[0]["name"], names)


if __name__ == "__main__":
    oracle.require_backend()
    unittest.main()
