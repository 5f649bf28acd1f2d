"""What the camera list may look like, and what is refused before anything starts."""

import os
import resource
import subprocess
from pathlib import Path

import running
from running import EVERYWHERE, FACES

GOOD = "[camera a]\nuri=mock://good\n"
TWO = GOOD + "[camera b]\nuri=mock://good\n"
SECRET = "hunter2"


class Lists(running.Case):
    def test_mistakes_are_refused_with_their_line(self):
        Path("zones.ini").write_text("[zone all]\n" + EVERYWHERE)
        Path("bad.ini").write_text("[zone all]\npoints=0,0\n")
        Path("bad.state").write_text("rubbish")
        cases = [
            (GOOD + "zones.confg=zones.ini", 3, "zones.confg"),
            (GOOD + "track.max-aeg=1", 3, "track.max-aeg"),
            (GOOD + "detector2.upscale=2", 3, "detector2 is missing"),
            (GOOD + "detector=fakesink", 3, "no detector"),
            (GOOD + "detector.upscale=1,5", 3, "detector.upscale"),
            (GOOD + "detector.model=absent", 3, "absent"),
            (GOOD + "json.start-time=noon", 3, "start-time"),
            (GOOD + "camera-time=perhaps", 3, "true or false"),
            (GOOD + "uri=mock://good", 3, "line 2 already"),
            (GOOD + "zones.config=absent.ini", 3, "absent.ini"),
            (GOOD + "zones.config=bad.ini", 3, "bad.ini: line 2"),
            (GOOD + "zones.config=zones.ini\nzones.state-file=bad.state", 4, "bad.state"),
            (GOOD + "[camera  a ]\nuri=mock://good", 3, "same name"),
            (GOOD + "[camera b]\nuri=absent.mp4", 4, "absent.mp4"),
            (GOOD + "[camera b]\nuri=rstp://camera/", 4, "no installed plugin"),
            ("[defaults]\nzones.config=zones.ini\nzones.state-file=s\n" + TWO +
             "zones.state-file=./s", 8, "same state file"),
        ]
        if os.environ["SITE_HAS_MQTT"] == "true":
            broker = "[defaults]\nmqtt.host=127.0.0.1\n"
            cases += [
                (GOOD + "mqtt.hots=127.0.0.1", 3, "mqtt.hots"),
                (broker + "mqtt.client-id=site\n" + TWO, 3, "same client id"),
                (broker + "mqtt.status-topic=site\n" + TWO, 3, "same status topic"),
                (broker + "mqtt.ca-file=absent.pem\n" + GOOD, 3, "absent.pem"),
                (broker + "discovery-prefix=home/+\n" + GOOD, 3, "wildcard"),
                (broker + "[camera gate #2]\nuri=mock://good", 3, "wildcard"),
            ]
        for text, line, words in cases:
            with self.subTest(text):
                said = self.finish(text, "--check", status=1).said()
                self.assertIn(f"list: line {line}", said.replace("'", ""))
                self.assertIn(words, said)

    def test_another_shards_mistake_starts_nothing(self):
        site = self.finish(TWO + "track.max-aeg=1", "--shard=0/2", status=1)
        self.assertEqual(site.lines(), [])

    def test_a_check_writes_nothing(self):
        Path("zones.ini").write_text("[zone all]\n" + EVERYWHERE)
        site = self.finish(GOOD + "zones.config=zones.ini\nzones.state-file=state", "--check",
                           "--snapshots=pictures", "--history=history.db")
        self.assertIn("1 camera", site.said())
        self.assertEqual(sorted(os.listdir()), ["err", "list", "out", "zones.ini"])

    def test_spellings_mean_the_same(self):
        running.make_faces("clip.avi")
        os.symlink("clip.avi", "clip #2.avi")
        clean = f"[defaults]\n{FACES}[camera café]\nuri=clip #2.avi\ndetector.min-neighbors=2\n"
        untidy = (f"; cameras\n[ Camera café ]  # the door\n  URI = \"clip.avi\" # a file\n"
                  f"\tDetector.Min_Neighbors\u00a0= 2\n[DEFAULTS]\n{FACES}")
        expected = self.finish(clean).lines("café")
        self.assertTrue(any(line["objects"] for line in expected))
        for data in (untidy, untidy.replace("\n", "\r\n").encode("utf-16"),
                     clean.replace("\n", "\r").encode("latin-1")):
            self.assertEqual(self.finish(data).lines(), expected, data)

        piped = subprocess.run([*running.PROGRAM, "--check", "/dev/stdin"],
                               input=clean.encode(), capture_output=True,
                               timeout=running.PATIENCE)
        self.assertEqual(piped.returncode, 0, piped.stderr)

    def test_no_mangled_url_shows_its_password(self):
        url = f"rtsp://admin:{SECRET}@127.0.0.1:{running.free_port()}/video"
        lines = [
            url, f"uri {url}", f"{url}?a=1", f"url={url}", f"[{url}]", f"[camera {url}]",
            f"uri=mock://good\ndetector={url}", f"uri=mock://good\nzones.config={url}",
            f"uri=mock://good\ndetector.model={url}",
        ] + ["uri=" + mangled for mangled in (
            f"<{url}>", f"“{url}”", f"'{url}", url.replace("://", ":/"),
            url.replace("://", "//"), url.replace("rtsp://", ""), url.replace("/", "\\"),
            url.replace("rtsp", "rtps"), url.replace("@", ""), url.replace(SECRET, f"a/{SECRET}"),
            url.replace(SECRET, f"{SECRET} #b"), url.replace("://", ":/").replace("@", "%40"),
            f"127.0.0.1/user=admin&password={SECRET}")]
        for line in lines:
            with self.subTest(line):
                said = self.finish(f"[camera a]\n{line}\n", status=1).said()
                self.assertNotIn(SECRET, said)

    def test_a_login_works_and_stays_out_of_the_log(self):
        running.make_faces("clip.avi")
        port = self.serve("clip.avi", "admin", f"p@ss#{SECRET}")
        site = self.start(
            f"[camera plain]\nuri=rtspt://admin:p@ss#{SECRET}@127.0.0.1:{port}/video\n"
            f"[camera escaped]\nuri=rtspt://admin:p%40ss%23{SECRET}@127.0.0.1:{port}/video\n"
            f"[camera wrong]\nuri=rtspt://admin:{SECRET}@127.0.0.1:{port}/video\n",
            env={**os.environ, "GST_DEBUG": "uridecodebin:6,rtspsrc:5,GST_URI:6"})
        site.wait_for("wrong: lost, trying again: Unauthorized")
        site.wait_for_more("plain")
        site.wait_for_more("escaped")
        self.assertEqual(site.stop(), 0)
        self.assertNotIn(SECRET, site.said())

    def test_too_few_files_are_refused(self):
        cameras = "".join(f"[camera {i}]\nuri=rtsp://127.0.0.1/\n" for i in range(100))
        for hard, status in ((1024, 1), (4096, 0)):
            site = self.finish(
                cameras, "--check", status=status,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard)))
            self.assertEqual("open files, and the limit is 1024" in site.said(), status == 1)

    def test_bad_options_are_named(self):
        for option in ("--snapshot-box", "--snapshot-days=1,5", "--snapshot-events=crossing",
                       "--history-days=0", "--token-file=token", "--snapshot-megabytes=0"):
            self.assertIn(option[:10], self.finish(GOOD, option, status=1).said())


running.main()
