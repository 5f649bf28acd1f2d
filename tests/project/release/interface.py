"""The build still has every fact in each release's interface.txt."""

import json
import os
import re
import socket
import struct
import unittest
from collections import defaultdict
from fractions import Fraction
from pathlib import Path

import headers
import scenes
from scenes import LEFT_OUT, play, run

ROOT = scenes.HERE.parents[2]


def stream_facts(release):
    """Messages, metas and structure properties show only while video flows."""
    scenes.unpack(release)
    walk = scenes.walk()
    facts = play(walk, f"cudapyramid backend=cpu ! {scenes.COUNT}"
                 " ! cudaheatmap backend=cpu opacity=0 csv-location=heat.csv ! fakesink name=metas")
    facts = {fact for fact in facts if not fact.startswith("outline ")}
    columns = Path("heat.csv").read_text().splitlines()[0].split(",")
    facts |= {f"cudaheatmap csv column {i} {name}" for i, name in enumerate(columns)}

    hog = "cudahog backend=cpu hit-threshold=-10 min-neighbors=0 scale-factor=4"
    facts |= play(walk[:1], f"{scenes.SQUARES} messages=facedetect ! {hog} messages=facedetect"
                  f" ! {hog} messages=detections ! fakesink")

    if "cudahessian" not in LEFT_OUT:
        facts |= {re.sub("^meta", "cudahessian meta", fact)
                  for fact in play(scenes.tampering(), f"{scenes.WATCH} ! fakesink name=metas")}
    if "detectmqttsink" not in LEFT_OUT:
        # A broker that never answers, so that lines are dropped.
        with socket.create_server(("127.0.0.1", 0)) as silent:
            facts |= play(walk[:5], "detectjson ! detectmqttsink max-queued=1 eos-timeout=0"
                          f" host=127.0.0.1 port={silent.getsockname()[1]}")
    return facts


def installed_facts():
    plan = Path(os.environ["RELEASE_BUILD"], "meson-info/intro-installed.json")
    for source, target in json.loads(plan.read_text()).items():
        name = target.rpartition("/gstreamer-1.0/")[2]
        if name.startswith("gst/cudadetect/"):
            yield from headers.facts(source, name)
        elif "cudadetect" in Path(target).name:
            yield f"{Path(target).name} installed-in {Path(target).parent.name}"


def program_facts():
    if "cudadetect-site" in LEFT_OUT:
        return
    text = run(os.environ["RELEASE_SITE"], "--help")
    for short, long, value in re.findall(r"^  (?:(-\S), )?(--[\w-]+)(=?)", text, re.M):
        # These are GLib's and GStreamer's.
        if not long.startswith("--help-"):
            yield f"cudadetect-site option {long} takes {'a' if value else 'no'} value"
            if short:
                yield f"cudadetect-site option {long} short {short}"


def source_facts():
    for path in (ROOT / "pipelines").iterdir():
        if path.is_file() and os.access(path, os.X_OK):
            yield f"script pipelines/{path.name}"

    # A build folder knows the chosen values, but not the defaults.
    text = "".join(path.read_text() for path in ROOT.glob("meson[._]options*"))
    for name, rest in re.findall(r"^option\(\s*'(.+?)'(.*?)(?=^option|\Z)", text, re.M | re.S):
        for key, value in re.findall(r"\b(type|value|yield) *: *('.*?'|\[.*?\]|\w+)", rest):
            yield f"meson option {name} {key} {value}"


def list_facts(release):
    return {*run(os.environ["RELEASE_ELEMENTS"]).splitlines(), *stream_facts(release),
            *installed_facts(), *program_facts(), *source_facts()}


def split_limits(fact):
    """Returns the head of a `range` or `caps` fact, and its KEY=VALUE limits."""
    found = re.fullmatch(r"(.* (?:range|caps \S+))((?: \S+=\S+)*)", fact)
    if not found:
        return fact, {}
    return found[1], dict(limit.split("=", 1) for limit in found[2].split())


def contains(new, old):
    if new == old or old is None or ".." not in new:
        return new == old
    low, high = map(Fraction, new.split(".."))
    return all(low <= Fraction(end) <= high for end in old.split(".."))


def find_missing(recorded, current):
    """Limits may widen or go. A new one, such as a further field in caps, narrows."""
    offers = defaultdict(list)
    for head, limits in map(split_limits, current):
        offers[head].append(limits)

    def is_kept(head, old):
        return any(all(contains(new[key], old.get(key)) for key in new) for new in offers[head])

    return [fact for fact in recorded if not is_kept(*split_limits(fact))]


class Interface(scenes.InFolder):
    def test_releases(self):
        for part in LEFT_OUT:
            scenes.report_skip(part)
        is_64_bit = struct.calcsize("P") == 8
        if not is_64_bit:
            scenes.report_skip("struct layouts", "they are recorded for 64-bit pointers")

        for release in scenes.RELEASES:
            with self.subTest(release.name):
                recorded = (release / "interface.txt").read_text(encoding="utf-8").splitlines()
                self.assertTrue(recorded)
                due = [fact for fact in recorded if fact.split()[0] not in LEFT_OUT
                       and (is_64_bit or fact.split()[1] != "layout")]
                if missing := find_missing(due, list_facts(release)):
                    self.fail("removed or changed:\n" + "\n".join(missing))

    def test_comparison(self):
        caps = "e pad sink caps video/x-raw(memory:SystemMemory) "
        for old, new, is_kept in [
            ("e property p default 1", "e property p default 1", True),
            ("e property p default 1", "e property p default 2", False),
            ("e property p range value=-1..1.5", "e property p range value=-2..1e+09", True),
            ("e property p range value=-1..1.5", "e property p range value=0..2", False),
            ("e property p range value=-1..1.5", "e property p range value=-1..1.4", False),
            (caps + "format=RGB rate=0/1..30/1", caps + "format=RGB rate=0/1..60/1", True),
            (caps + "format=RGB rate=0/1..30/1", caps + "format=RGB rate=30/1", False),
            (caps + "format=RGB width=1..9", caps + "format=RGB", True),
            (caps + "format=RGB", caps + "format=RGB width=1..9", False),
            (caps + "format=RGB", caps + "format=BGR", False),
        ]:
            with self.subTest(old=old, new=new):
                self.assertEqual(find_missing([old], [new, "an addition"]),
                                 [] if is_kept else [old])


if __name__ == "__main__":
    unittest.main()
