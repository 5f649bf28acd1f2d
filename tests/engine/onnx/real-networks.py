"""Compares the ONNX files in DETECT_TEST_NETWORKS with ONNX Runtime."""

import os
import sys
import unittest
from pathlib import Path

import onnx

import oracle

FOLDER = os.environ.get("DETECT_TEST_NETWORKS")
OPEN_SIZE = (384, 640)
# A trained network gives huge boxes for cells that hold nothing, and 16 bits blur those.
N_BOXES = 100 if oracle.ON_GPU else None


class RealNetworks(unittest.TestCase):
    def test_every_file(self):
        paths = sorted(Path(FOLDER).glob("*.onnx"))
        self.assertTrue(paths, f"{FOLDER} has no ONNX file")
        for path in paths:
            with self.subTest(path.name):
                model = onnx.load(path)
                dims = model.graph.input[0].type.tensor_type.shape.dim[2:]
                size = [dim.dim_value or side for dim, side in zip(dims, OPEN_SIZE)]
                picture = oracle.make_picture(size)
                facts, found = oracle.run_network(path.read_bytes(), size, picture)
                family = facts["family"][0]
                expected = oracle.decode(family, oracle.run_oracle(model, family, picture), size)
                print(f"{path.name}: {family}, {len(facts['step'])} steps, "
                      f"{oracle.compare(found, expected, N_BOXES)}")


if __name__ == "__main__":
    if not FOLDER:
        print("SKIP: no folder of networks is given with -Dtest-networks")
        sys.exit(77)
    oracle.require_backend()
    unittest.main()
