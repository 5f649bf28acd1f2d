"""The files of each release still open whole, and give the results that they gave then."""

import configparser
import json
import math
import unittest
from pathlib import Path

import cameras
import scenes
from scenes import LEFT_OUT, RELEASES, play, play_to_json


def parse_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def read_lines(path):
    return parse_lines(path.read_text(encoding="utf-8"))


def read_groups(path):
    parser = configparser.ConfigParser()
    parser.read_string(path.read_text(encoding="utf-8"))
    return {name: parser[name] for name in parser.sections() if name != "state"}


def differences(old, new, path=""):
    """Keys may be added. The last digits of a real depend on the maths library."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if key in new:
                yield from differences(old[key], new[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is missing"
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for i, pair in enumerate(zip(old, new)):
            yield from differences(*pair, f"{path}[{i}]")
    elif type(old) is not type(new) or not (
            math.isclose(old, new, rel_tol=1e-6) if isinstance(old, float) else old == new):
        yield f"{path} was {old!r:.300} and is {new!r:.300}"


def totals(line):
    return {f"{zone['type']} {zone['name']}": (zone["in"], zone["out"]) for zone in line["zones"]}


class Stored(scenes.InFolder):
    def assert_kept(self, release, old, new):
        self.assertTrue(old)
        if found := list(differences(old, new)):
            self.fail(f"since {release.name}:\n" + "\n".join(found))

    def test_counting(self):
        for release in RELEASES:
            scenes.unpack(release)
            self.assert_kept(release, read_lines(release / "counting.jsonl"),
                             parse_lines(play_to_json(scenes.walk(), scenes.COUNT)))

    def test_tampering(self):
        if "cudahessian" in LEFT_OUT:
            return scenes.report_skip("cudahessian")
        lines = parse_lines(play_to_json(scenes.tampering(), scenes.WATCH))
        for release in RELEASES:
            self.assert_kept(release, read_lines(release / "tampering.jsonl"), lines)

    def test_outlines_in_each_encoding(self):
        for release in RELEASES:
            expected = {
                f"outline {name} point {i} at {point.strip()}"
                for name, group in read_groups(release / "zones.ini").items()
                for i, point in enumerate(group["points"].split(";"))}
            self.assertTrue(expected)
            text = (release / "zones.ini").read_text(encoding="utf-8")
            for encoding, end in ("utf-8", "\n"), ("utf-16", "\r\n"), ("latin-1", "\r\n"):
                Path("zones.ini").write_bytes(text.replace("\n", end).encode(encoding))
                facts = play([scenes.draw([])],
                             "detectzones config=zones.ini ! fakesink name=metas")
                self.assertEqual({fact for fact in facts if fact.startswith("outline ")},
                                 expected, f"{release.name} in {encoding}")

    def test_state_outlives_a_rewrite(self):
        """Also the counts of names that the zone file no longer has."""
        for release in RELEASES:
            expected = {name: (group.getint("in"), group.getint("out"))
                        for name, group in read_groups(release / "state.ini").items()}
            expected |= totals(read_lines(release / "counting.jsonl")[-1])
            scenes.unpack(release)
            play(scenes.walk(), f"{scenes.COUNT} ! fakesink")

            Path("all.ini").write_text("".join(
                f"[{name}]\npoints=0,0; 1,1{'; 0,1' * name.startswith('zone')}\n"
                for name in expected), encoding="utf-8")
            line, = parse_lines(play_to_json(
                [scenes.draw([])], "detectzones config=all.ini state-file=state.ini"))
            self.assertEqual(totals(line), expected, release.name)

    def test_camera_list(self):
        if "cudadetect-site" in LEFT_OUT:
            return scenes.report_skip("cudadetect-site")
        for release in RELEASES:
            old = {}
            for message in read_lines(release / "cameras.jsonl"):
                old.setdefault(message["to"], []).append(message["line"])
            new = cameras.run_site(release)
            if "detectmqttsink" in LEFT_OUT:
                scenes.report_skip("detectmqttsink")
                old = {"stdout": old["stdout"]}
                sources = {line["source"] for line in old["stdout"]}
                new["stdout"] = [line for line in new["stdout"] if line["source"] in sources]
            self.assert_kept(release, old, new)

    def test_comparison(self):
        old = {"a": [{"b": 1, "c": 0.5}]}
        self.assertFalse(list(differences(old, {"a": [{"b": 1, "c": 0.5, "d": 2}], "e": 3})))
        for items in ([], [{"b": 1}], [{"b": 2, "c": 0.5}], [{"b": True, "c": 0.5}],
                      [{"b": 1, "c": 0.501}], old["a"] * 2):
            self.assertTrue(list(differences(old, {"a": items})), items)


if __name__ == "__main__":
    unittest.main()
