"""No input changes, and no failure leaves a partial or unredacted file."""

import os
import pty
import resource
import select
import shutil
import signal
import subprocess
from pathlib import Path

import cv2
import redacting
from redacting import REDACT, ffmpeg, listing, portrait, redact

CLIP = "-loop 1 -r 10 -t 1 -i face.png -vf noise=alls=20:allf=t"


class Safety(redacting.InFolder):
    def test_wrong_options_try_nothing(self):
        for words, cause in (
                ("", "Give a video"), ("--mode draw face.png", "--mode"),
                ("--min-confidence 50 face.png", "--min-confidence"),
                ("--min-confidence nan face.png", "--min-confidence"),
                ("--labels person face.png", "person"), ("--labels , face.png", "--labels"),
                ("--model absent.onnx face.png", "absent.onnx"),
                ("--force --report face.png face.png", "replace an input")):
            with self.subTest(words):
                self.assertIn(cause, redact(*words.split(), status=2))
                self.assertEqual(listing(), ["face.png"])
        self.assertRegex(redact("--version"), r"^cudadetect-redact \d")
        self.assertIn("--report", redact("--help"))

    def test_an_input_is_never_an_output(self):
        clear = Path("face.png").read_bytes()
        os.link("face.png", "hard.png")
        os.symlink("face.png", "soft.png")
        for output in ("face.png", "hard.png", "soft.png", "."):
            self.assertIn("is an input", redact("--force", "face.png", "-o", output, status=1))
        shutil.copy("face.png", "face.redacted.png")
        self.assertIn("is an input", redact("--force", "face.png", "face.redacted.png", status=1))
        for name in ("face.png", "hard.png", "soft.png", "face.redacted.png"):
            self.assertEqual(Path(name).read_bytes(), clear)

    def test_only_force_replaces_and_only_files(self):
        Path("other").write_text("precious")
        os.symlink("other", "out.png")
        os.mkfifo("pipe.png")
        self.assertIn("--force", redact("face.png", "-o", "out.png", status=1))
        self.assertIn("--force", redact("face.png", "--report", "other", status=2))
        self.assertIn("not a file", redact("--force", "face.png", "-o", "pipe.png", status=1))
        os.chmod("face.png", 0o400)
        redact("--force", "--mode", "fill", "face.png", "-o", "out.png")
        self.assert_filled(cv2.imread("out.png"))
        self.assertEqual(os.stat("out.png").st_mode & 0o777, 0o600)
        self.assertEqual(Path("other").read_text(), "precious")
        self.assertEqual(listing(), ["face.png", "other", "out.png", "pipe.png"])

    def test_bad_files_are_named_and_the_others_done(self):
        os.makedirs("in/deep")
        cv2.imwrite("whole.jpg", portrait())
        ffmpeg(f"{CLIP} -movflags faststart whole.mp4 whole.mov whole.mkv whole.avi "
               "-f lavfi -i sine=d=0.1 -map 1 in/sound.mp4")
        for extension in ("jpg", "mp4", "mov", "mkv", "avi"):
            data = Path(f"whole.{extension}").read_bytes()
            Path(f"in/cut.{extension}").write_bytes(data[:len(data) * 3 // 4])
        Path("in/cut.png").write_bytes(Path("face.png").read_bytes()[:9000])
        Path("in/empty.jpg").touch()
        Path("in/list.mp4").write_text("ffconcat version 1.0\nfile cut.mp4\n")
        os.mkfifo("in/pipe.mp4")
        os.symlink("nowhere", "in/dangling.jpg")
        os.symlink("..", "in/deep/loop")
        bad = [path for path in listing() if path.startswith("in/")] + ["in/deep/loop"]
        good = ["deep/a b!'\"$%d.png", "-x.png", "line\nbreak", os.fsdecode(b"caf\xe9.png")]
        for name in good:
            shutil.copy("face.png", f"in/{name}")
        shutil.copy("whole.mkv", "in/concat:a|b?.mkv")

        text = redact("--mode", "fill", "in/", status=1)
        for path in bad:
            self.assertRegex(text, f"(?m)^{path}: \\w")
        self.assertIn(f"FAILED: {len(bad)}.", text)
        self.assertEqual([path for path in listing() if path.startswith("in.redacted/")],
                         sorted(f"in.redacted/{name}" for name in [*good, "concat:a|b?.mkv"]))

    def test_folders(self):
        for folder in ("a", "b"):
            os.mkdir(folder)
            shutil.copy("face.png", folder)
        Path("a/notes.txt").write_text("who is who")
        for _ in range(2):
            self.assertIn("notes.txt: Left out", redact("--force", "a", "-o", "a/public"))
        self.assertEqual(os.listdir("a/public"), ["face.png"])
        self.assertIn("Another output",
                      redact("--force", "a/face.png", "b/face.png", "-o", "out", status=1))
        redact("face.png", "b", "-o", "mixed")
        self.assertEqual(listing()[-3:], ["mixed/b/face.png", "mixed/face.png", "out/face.png"])

    def test_a_write_that_fails_keeps_the_older_output(self):
        ffmpeg(f"{CLIP} clip.mp4 clip.mkv")
        for name in ("face.png", "clip.mp4", "clip.mkv"):
            Path("older").write_text("older")
            before = listing()
            text = redact("--force", name, "-o", "older", status=1, preexec_fn=lambda: (
                resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))))
            self.assertRegex(text, "Could not write.*too large")
            self.assertEqual((listing(), Path("older").read_text()), (before, "older"))

    def test_signals_leave_nothing_once_the_bar_has_moved(self):
        ffmpeg(f"{CLIP} short.mp4")
        ffmpeg("-stream_loop 600 -i short.mp4 -c copy long.mp4")
        before = listing()
        for number in (signal.SIGINT, signal.SIGTERM):
            screen, terminal = pty.openpty()
            with subprocess.Popen([REDACT, "long.mp4"], stderr=terminal) as process:
                os.close(terminal)
                shown = b""
                while b" left" not in shown and select.select([screen], [], [], 60)[0]:
                    shown += os.read(screen, 1000)
                process.send_signal(number)
                self.assertEqual(process.wait(60), -number)
            os.close(screen)
            self.assertRegex(shown, rb"\[[#.]+\] +\d+%, [\d:]+ left")
            self.assertEqual(listing(), before)


if __name__ == "__main__":
    redacting.main()
