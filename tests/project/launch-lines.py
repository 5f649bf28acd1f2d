"""Runs the launch lines of the manual, of the elements' doc blocks and of pipelines/.

The shell expands each for a stand-in gst-launch-1.0, which is this file again. A line
that needs a GPU, a camera or a server is built but never started.
"""

import os
import re
import shlex
import sys

import support
from support import ROOT, run

NEEDS = {"v4l2src": "a webcam", "rtspsrc": "a camera", "detectmqttsink": "a broker",
         "tcpclientsink": "a server", "tcpserversink": "a client", "udpsink": "a receiver",
         "nvh264dec": "a GPU", "nvh264enc": "a GPU", "cudadownload": "a GPU",
         "backend=cuda": "a GPU", "yolox-nano": "a fetched model"}
# These are registered only where there is a GPU.
STAND_INS = {"nvh264dec": "identity", "nvh264enc": "identity", "cudadownload": "identity"}
BLOCK = re.compile(r"^```sh\n((?:#.*\n)*gst-launch-1\.0(?s:.*?))^```", re.MULTILINE)
DOC_BLOCK = re.compile(r"\|\[.*\n((?s:.*?))\]\|")


def stand_in(words):
    words = ["fakesink" if word == "autovideosink" else word for word in words]
    if os.environ.get("LINE_NEEDS"):
        words = [STAND_INS.get(word, word) for word in words if not word.startswith("-")]
        os.execv(os.environ["PARSE_LINE"], ["parse-line", *words])
    os.environ["PATH"] = os.environ["PATH"].split(":", 1)[1]
    os.execvp("gst-launch-1.0", ["gst-launch-1.0", *words])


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
    if "cudacnn" in text and "#define HAVE_YUNET" not in (support.BUILD / "config.h").read_text():
        return "yunet"
    return None


class LaunchLines(support.InFolder):
    def setUp(self):
        super().setUp()
        launcher = self.folder / "gst-launch-1.0"
        command = shlex.join([sys.executable, "-S", str(ROOT / "tests/project/launch-lines.py")])
        launcher.write_text(f'#!/bin/sh\nexec {command} --stand-in "$@"\n')
        launcher.chmod(0o755)
        os.symlink("video.avi", "camera.mp4")

    def test_lines(self):
        ran = 0
        for place, text, arguments in lines():
            name, needs = place.relative_to(ROOT), needs_of(text)
            if element := missing_option(text):
                print(f"SKIP: a line of {name} needs {element}")
                continue
            with self.subTest(name, line=text):
                run("bash", "-eo", "pipefail", *arguments, env={
                    **os.environ, "PATH": f"{self.folder}:{os.environ['PATH']}",
                    "LINE_NEEDS": needs})
                if needs:
                    print(f"SKIP: a line of {name} needs {needs}, and was only parsed")
                ran += not needs
        self.assertGreater(ran, 20)


if __name__ == "__main__":
    stand_in(sys.argv[2:]) if sys.argv[1:2] == ["--stand-in"] else support.main()
