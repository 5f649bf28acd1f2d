"""All the elements together, in hosts and on disks that are not the usual ones."""

import json
import os
import sys
from pathlib import Path

import support
from support import ROOT, run

CHAIN = """filesrc location=video.avi ! decodebin ! cudahaar scale-factor=1.15 ! cudahog
    ! detecttrack ! detectzones config=gate.ini state-file={state} ! tee name=t
    t. ! queue ! cudaheatmap csv-location={heat} ! overlay ! filesink location={video}
    t. ! queue ! detectjson ! filesink location={lines}"""
OUTPUTS = ("state", "heat", "video", "lines")


def launch(outputs, **options):
    return run("gst-launch-1.0", *CHAIN.format(**outputs).split(), **options)


class WholeChain(support.InFolder):
    def test_decimal_commas_change_nothing(self):
        if not Path("/usr/share/i18n/locales/de_DE").exists():
            support.skip("decimal commas need the package locales")
        run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE")
        german = {**os.environ, "LOCPATH": str(self.folder), "LC_ALL": "de_DE"}
        self.assertEqual(run("locale", "decimal_point", env=german).stdout, ",\n")

        launch({name: f"{name}.c" for name in OUTPUTS}, env={**os.environ, "LC_ALL": "C"})
        launch({name: f"{name}.de" for name in OUTPUTS}, env=german)
        for name in OUTPUTS:
            self.assertTrue(Path(f"{name}.c").read_bytes() == Path(f"{name}.de").read_bytes(), name)
        last = json.loads(Path("lines.de").read_text().splitlines()[-1])
        self.assertTrue(0 < last["objects"][0]["confidence"] <= 1)

    def test_full_disk_is_reported_and_spoils_no_counts(self):
        outputs = {name: name for name in OUTPUTS}
        launch(outputs)
        counts = Path("state").read_bytes()
        # No file may grow: writes fail as they do on a full disk.
        full = ("bash", "-c", 'trap "" XFSZ; ulimit -f 0; exec "$@"', "-", "gst-launch-1.0")

        done = run(*full, *CHAIN.format(**outputs).split(), check=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn("Error while writing to file", done.stderr)

        outputs.update(video="/dev/null", lines="/dev/null")
        done = run(*full, *CHAIN.format(**outputs).split(), check=False)
        self.assertIn(done.returncode, (0, 1))
        self.assertRegex(done.stdout + done.stderr, "(WARNING|ERROR): .*heat")
        self.assertEqual(Path("state").read_bytes(), counts)

    def test_python_example_reads_results(self):
        probe = """import gi; gi.require_version("Gst", "1.0"); from gi.repository import Gst
print("GStreamer %d.%d." % Gst.version()[:2], end="")"""
        bound = run(sys.executable, "-c", probe, check=False).stdout
        if not bound or bound not in run("gst-launch-1.0", "--version").stdout:
            support.skip("the Python example needs python3-gi, and the system's GStreamer")
        example = ROOT / "pipelines/read-results.py"
        self.assertIn("frame 5: face at", run(sys.executable, example, "video.avi").stdout)
        self.assertEqual(run(sys.executable, example, "absent.avi", check=False).returncode, 1)


if __name__ == "__main__":
    support.main()
