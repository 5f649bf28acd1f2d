"""What saving does to a zone file."""

import os
import unittest
from pathlib import Path
from urllib.parse import urlencode

from served import ODD_NAME, Served

FILE = Path("zones.ini")
WRITTEN = """\
# The café's gate.
[frame]
size=200x100

[Line  door]   # north
Points = 100,100; 100,0  # surveyed
labels=Person

; Not the pavement.
[zone yard]
loiter-seconds=30
points=[[20, 20], [120, 20], [120, 90]]
"""
DOOR = {"was": "door", "kind": "line", "name": "door"}
YARD = {"was": "yard", "kind": "zone", "name": "yard"}
NEW = {"kind": "line", "name": "new", "points": "0,0; 1,1"}


class ZoneFiles(Served):
    def setUp(self):
        super().setUp()
        FILE.write_text(WRITTEN, "utf-8")
        self.start()

    def read(self):
        return self.get("/api/zones", camera="gate")

    def save(self, *shapes, version=None):
        form = {f"{index}.{key}": value
                for index, shape in enumerate(shapes) for key, value in shape.items()}
        form["version"] = version or self.read()["version"]
        return self.ask("/api/zones", "POST", urlencode(form), camera="gate")

    def test_what_is_not_edited_stays(self):
        self.assertEqual(self.read()["shapes"][0], {
            "kind": "line", "name": "door", "points": [[0.5, 1], [0.5, 0]], "labels": ["person"],
            "loiter_seconds": 0})
        for shapes, changes in [
                ([DOOR, YARD], {}),
                ([DOOR | {"name": "gate", "points": "0,0; 1,1"}, YARD],
                 {"[Line  door]": "[line gate]", "Points = 100,100; 100,0": "points=0,0; 1,1"}),
                ([DOOR | {"labels": ""}, YARD | {"labels": "car", "loiter-seconds": "2.5"}],
                 {"labels=Person\n": "", "90]]\n": "90]]\nlabels=car\n", "=30": "=2.5"}),
                ([YARD], {WRITTEN[WRITTEN.index("[Line"):WRITTEN.index("; Not")]: ""}),
                ([DOOR, YARD, NEW], {"90]]\n": "90]]\n\n[line new]\npoints=0,0; 1,1\n"})]:
            expected = WRITTEN
            for old, new in changes.items():
                expected = expected.replace(old, new)
            for encoding, newline in ("utf-8", "\n"), ("utf-16", "\r\n"), ("latin-1", "\r"):
                FILE.write_bytes(WRITTEN.replace("\n", newline).encode(encoding))
                self.assertEqual(self.save(*shapes).status, 204)
                self.assertEqual(FILE.read_bytes().decode(), expected)

    def test_from_no_file_to_no_shapes(self):
        self.assertEqual(self.save().status, 204)
        self.assertEqual(FILE.read_text("utf-8"), "# The café's gate.\n; Not the pavement.\n")
        FILE.unlink()
        self.assertEqual(self.save(NEW | {"name": ODD_NAME}).status, 204)
        self.assertEqual([shape["name"] for shape in self.read()["shapes"]], [ODD_NAME])

    def test_links_permissions_and_other_cameras(self):
        FILE.rename("shared.ini").chmod(0o660)
        FILE.symlink_to("shared.ini")
        self.list_cameras({"gate": {}, "twin": {}, "kin": {"zones": "./shared.ini"},
                           "other": {"zones": "other.ini"}})
        self.assertEqual(self.read()["cameras"], ["gate", "twin", "kin"])
        with open(FILE, encoding="utf-8") as reader:
            self.assertEqual(self.save(NEW).status, 204)
            self.assertEqual(reader.read(), WRITTEN)
        self.assertIn("[line new]", Path("shared.ini").read_text("utf-8"))
        self.assertEqual(os.stat("shared.ini").st_mode & 0o777, 0o660)
        self.assertEqual(self.logged("apply"), ["zones.ini", "./shared.ini"])

    def test_refusals_change_nothing(self):
        for shapes, cause in [
                ([DOOR, NEW | {"name": "DOOR"}], "already uses this name"),
                ([YARD | {"points": "0,0; 1,1; 1,0; 0,1"}], "cross"),
                ([NEW | {"name": "a]\n[line b"}], "a name has no ]"),
                ([NEW | {"name": "a\x01"}], "binary"),
                ([NEW | {"name": ""}], "[line NAME]"),
                ([NEW | {"kind": "frame"}], "neither a line nor a zone"),
                ([NEW | {"labels": "a\nloiter-seconds=1"}], "no line break"),
                ([DOOR, DOOR], "named twice"), ([DOOR | {"was": "other"}], "not in the file"),
                ([NEW | {"name": number} for number in range(257)], "256")]:
            answer = self.save(*shapes)
            self.assertEqual(answer.status, 400)
            self.assertIn(cause, answer.text)
        self.assertIn("in the meantime", self.save(NEW, version="earlier").text)
        for body in "", "%":
            self.assertEqual(self.ask("/api/zones", "POST", body, camera="gate").status, 400)
        self.assertEqual(FILE.read_text("utf-8"), WRITTEN)

        FILE.write_text("[line door]\npionts=1\n")
        self.assertIn("zones.ini: line 2", self.save(NEW, version="any").text)
        self.list_cameras({"gate": {"zones": "missing/zones.ini"}})
        self.assertIn("No such file", self.save(NEW).text)
        self.assertEqual(self.logged("apply"), [])


if __name__ == "__main__":
    unittest.main()
