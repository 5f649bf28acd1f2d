"""Checks the source against the table of folders in docs/architecture.md."""

import graphlib
import re
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PRODUCT = ["engine", "cpu", "cuda", "gst", "include", "pipelines"]
SOURCES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for folder in PRODUCT for path in sorted((ROOT / folder).rglob("*"))
    if path.suffix in (".c", ".h", ".cu", ".cuh")
}


def read_table():
    """From each folder to those that its row names."""
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `([\w/]+/)` \|[^|]*\|([^|]*)\|$", page, re.MULTILINE))
    return {
        folder: {
            other for named in re.findall(r"`(.*?)`", uses)
            for other in ([named] if named in rows else
                          [row for row in rows if row.startswith(named)] or [named])
        } for folder, uses in rows.items()
    }


TABLE = read_table()


def row_of(path):
    return max((row for row in TABLE if path.startswith(row)), key=len, default=None)


def reachable(folder):
    return {folder}.union(*(reachable(other) for other in TABLE[folder]))


def includes_of(path):
    """The project's own files among them."""
    for quoted, public in re.findall(r'#include (?:"(.*)"|<(gst/cudadetect/.*)>)', SOURCES[path]):
        if public:
            yield f"include/{public}"
        elif quoted != "config.h":
            yield quoted if "/" in quoted else str(Path(path).with_name(quoted))


class Layout(unittest.TestCase):
    def test_the_table_lists_the_folders(self):
        self.assertGreater(len(SOURCES), 100)
        for folder in set(TABLE).union(*TABLE.values()):
            self.assertTrue((ROOT / folder).is_dir(), folder)
        for path in SOURCES:
            self.assertIsNotNone(row_of(path), path)
            if path.startswith(("engine/", "gst/")):
                self.assertEqual(row_of(path), f"{Path(path).parent}/")

    def test_includes_follow_the_table(self):
        graphlib.TopologicalSorter(TABLE).prepare()
        self.assertEqual([
            f"{path} includes {other}" for path in SOURCES for other in includes_of(path)
            if row_of(other) not in reachable(row_of(path))], [])

    def test_no_modules_include_each_other(self):
        modules = defaultdict(set)
        for path in SOURCES:
            module = Path(path).with_suffix("")
            modules[module] |= {Path(other).with_suffix("") for other in includes_of(path)}
            modules[module].discard(module)
        graphlib.TopologicalSorter(modules).prepare()

    def test_only_elements_and_programs_know_gstreamer(self):
        self.assertEqual([
            path for path, text in SOURCES.items()
            if path.startswith(("engine/", "cpu/", "cuda/")) and "#include <gst/" in text], [])

    def test_no_two_types_share_a_name(self):
        places = defaultdict(list)
        definition = r"^\} (\w+);|^(?:typedef )?struct _?(\w+) \{|^typedef [^;{]*\(\*(\w+)\)"
        for path, text in SOURCES.items():
            for name in {"".join(groups) for groups in re.findall(definition, text, re.MULTILINE)}:
                places[name].append(path)
        self.assertIn("DetModel", places)
        self.assertEqual({name: paths for name, paths in places.items() if len(paths) > 1}, {})

    def test_files_of_one_name_are_counterparts(self):
        """Those are at one place in each back end, or in the seam that they fill."""
        places = defaultdict(set)
        for path in SOURCES:
            if not path.startswith("include/"):
                places[Path(path).name].add(re.sub(r"^(cpu|cuda|engine/device)/", "", path))
        self.assertEqual({name: paths for name, paths in places.items() if len(paths) > 1}, {})


if __name__ == "__main__":
    unittest.main()
