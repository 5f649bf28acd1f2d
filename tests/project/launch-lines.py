"""Runs the launch lines of the manual, of the elements' doc blocks and of pipelines/.

The shell expands each for a stand-in gst-launch-1.0, which is this file again. A line
that needs a GPU, a camera or a server is built but never started; camera-lines.py starts
those of network cameras.
"""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import support
from support import ROOT, run

NEEDS = {"v4l2src": "a webcam", "rtspsrc": "a camera", "detectmqttsink": "a broker",
         "tcpclientsink": "a server", "tcpserversink": "a client", "udpsink": "a receiver",
         "nvh264dec": "a GPU", "nvh264enc": "a GPU", "cudadownload": "a GPU",
         "backend=cuda": "a GPU", "yolox-nano": "a fetched model"}
# These are registered only where there is a GPU.
STAND_INS = {"nvh264dec": "identity", "nvh264enc": "identity", "cudadownload": "identity"}
BLOCK = re.compile(
    r"^```sh\n((?:#.*\n)*(?:(?:for |\w+=)[^`]*)?gst-launch-1\.0[^`]*)^```", re.MULTILINE)
DOC_BLOCK = re.compile(r"\|\[.*\n((?s:.*?))\]\|")


def stand_in(words):
    words = ["fakesink" if word == "autovideosink" else word for word in words]
    if os.environ.get("LINE_NEEDS"):
        words = [STAND_INS.get(word, word) for word in words if not word.startswith("-")]
        os.execv(os.environ["PARSE_LINE"], ["parse-line", *words])
    os.environ["PATH"] = os.environ["PATH"].split(":", 1)[1]
    os.execvp("gst-launch-1.0", ["gst-launch-1.0", *words])


def install_stand_in(folder, *program):
    """Returns a PATH on which this Python program is gst-launch-1.0."""
    launcher = folder / "gst-launch-1.0"
    command = shlex.join([sys.executable, *program])
    launcher.write_text(f'#!/bin/sh\nexec {command} --stand-in "$@"\n')
    launcher.chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


def lines():
    """Yields where each is, its text, and the arguments of the shell that runs it."""
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]:
        for text in BLOCK.findall(page.read_text("utf-8")):
            yield page, text, ["-c", text]
    for source in sorted(ROOT.glob("gst/**/*.c")):
        for block in DOC_BLOCK.findall(source.read_text("utf-8")):
            text = " ".join(line.strip(" *\\") for line in block.splitlines())
            if "gst-launch-1.0" in text:
                yield source, text, ["-c", text]
    for script in sorted(ROOT.glob("pipelines/*")):
        text = script.read_text("utf-8") if script.is_file() else ""
        if text.startswith("#!/bin/sh"):
            yield script, text, [script, "video.avi"]


def needs_of(text):
    needs = re.findall(r"^# needs: (.+)", text, re.MULTILINE)
    needs += [need for word, need in NEEDS.items() if word in text]
    return needs[0] if needs else ""


def missing_option(text):
    for element in ("cudacnn", "cudahessian", "detectmqttsink", "ioutracker"):
        if element in text and run("gst-inspect-1.0", element, check=False).returncode:
            return element
    redacts = "cudadetect-redact" in text
    if redacts and not (support.BUILD / "pipelines/redact/cudadetect-redact").exists():
        return "FFmpeg"
    if (redacts or "cudacnn" in text) and (
            "#define HAVE_YUNET" not in (support.BUILD / "config.h").read_text()):
        return "yunet"
    return None


class LaunchLines(support.InFolder):
    def setUp(self):
        super().setUp()
        self.path = install_stand_in(self.folder, "-S", __file__)
        os.symlink("video.avi", "camera.mp4")
        shutil.copy(support.sample().with_name("messi5.jpg"), "photo.jpg")

    def run_recipe(self, word):
        [text] = [text for place, text, _ in lines() if place.name == "recipes.md" and word in text]
        if element := missing_option(text):
            print(f"SKIP: a recipe needs {element}")
            self.skipTest(element)
        run("sh", "-ec", text)

    def test_each_photograph_keeps_its_line(self):
        names = ["a b.jpg", "it's (1), x!.jpg", "photo.jpg"]
        for name in names[:-1]:
            shutil.copy("photo.jpg", name)
        self.run_recipe("*.jpg")
        found = map(json.loads, Path("faces.jsonl").read_text("utf-8").splitlines())
        self.assertEqual([(line["source"], len(line["objects"])) for line in found],
                         [(name, 1) for name in names])

    def test_the_preview_is_one_picture_of_the_zones(self):
        def preview(zones):
            Path("gate.ini").write_text(zones)
            self.run_recipe("preview.png")
            return Path("preview.png").read_bytes()

        picture = preview("[line a]\npoints=0.25,1; 0.25,0")
        self.assertEqual(picture.count(b"IHDR"), 1)
        self.assertEqual(preview("[frame]\nsize=800x600\n[line a]\npoints=200,600,200,0"), picture)
        self.assertNotEqual(preview("[line a]\npoints=0.75,1; 0.75,0"), picture)

    def test_lines_that_print_json_print_nothing_else(self):
        self.assertEqual([text for _, text, _ in lines()
                          if "fdsink" in text and "gst-launch-1.0 -q " not in text], [])

    def test_lines(self):
        ran = 0
        for place, text, arguments in lines():
            name, needs = place.relative_to(ROOT), needs_of(text)
            if element := missing_option(text):
                print(f"SKIP: a line of {name} needs {element}")
                continue
            with self.subTest(name, line=text):
                run("bash", "-eo", "pipefail", *arguments, env={
                    **os.environ, "PATH": self.path, "LINE_NEEDS": needs})
                if needs:
                    print(f"SKIP: a line of {name} needs {needs}, and was only parsed")
                ran += not needs
        self.assertGreater(ran, 20)


if __name__ == "__main__":
    stand_in(sys.argv[2:]) if sys.argv[1:2] == ["--stand-in"] else support.main()
