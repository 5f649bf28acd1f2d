"""What a real broker retains about the cameras."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import running
from running import EVERYWHERE, FACES, wait_until

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
if not MOSQUITTO or not shutil.which("mosquitto_sub"):
    running.skip("install mosquitto and mosquitto-clients")

ZONE = 'a/b+"c" {{é}}'
COUNTS = "cameras/clip/counts/a%2Fb%2B%22c%22 %7B%7Bé%7D%7D"


class Announcing(running.Case):
    def setUp(self):
        super().setUp()
        self.port = running.free_port()
        self.defaults = (f"[defaults]\nmqtt.host=127.0.0.1\nmqtt.port={self.port}\n"
                         "mqtt.events-only=true\nmqtt.eos-timeout=60000\n")
        Path("zones.ini").write_text(f"[zone {ZONE}]\n{EVERYWHERE}[line door]\npoints=0,0; 0,1\n",
                                     encoding="utf-8")
        self.start_broker()

    def start_broker(self):
        self.broker = self.adopt(subprocess.Popen(
            [MOSQUITTO, "-p", str(self.port)], env=running.PLAIN, stderr=subprocess.DEVNULL))
        wait_until(lambda: self.client("mosquitto_pub", "-t", "~", "-r", "-m", "end")
                   .returncode == 0)

    def client(self, *command):
        return subprocess.run([*command, "-h", "127.0.0.1", "-p", str(self.port)],
                              env=running.PLAIN, capture_output=True, encoding="utf-8",
                              timeout=running.PATIENCE)

    def retained(self):
        """They come in the order of the subscriptions, so that of "~" is the last."""
        with subprocess.Popen(
                ["mosquitto_sub", "-h", "127.0.0.1", "-p", str(self.port), "-t", "cameras/#",
                 "-t", "home/#", "-t", "~", "-W", str(running.PATIENCE), "-F", "%t\t%p"],
                env=running.PLAIN, stdout=subprocess.PIPE, encoding="utf-8") as subscriber:
            found = dict(line.rstrip("\n").split("\t")
                         for line in iter(subscriber.stdout.readline, "~\tend\n"))
            subscriber.kill()
        return found

    def wait_for(self, expected):
        return wait_until(lambda: (found := self.retained()) and all(
            found.get(topic) == text for topic, text in expected.items()) and found)

    def test_counts_and_discovery(self):
        running.make_faces("clip.avi", 360, 264)
        self.finish(f"{self.defaults}{FACES}uri=clip.avi\nzones.config=zones.ini\n"
                    "[camera clip]\ndiscovery-prefix=home\n[camera quiet]\nannounce=false\n")
        found = self.retained()
        counts = json.loads(found[COUNTS])
        self.assertGreater(counts["occupancy"], 0)
        self.assertEqual(counts["in"] - counts["out"], counts["occupancy"])
        self.assertEqual(found["cameras/clip/counts/door"], '{"in":0,"out":0}')
        self.assertEqual(found["cameras/clip/camera/status"], "offline")
        self.assertEqual([topic for topic in found if "quiet" in topic], ["cameras/quiet/status"])

        entities = [json.loads(text) for topic, text in found.items() if topic.startswith("home/")]
        self.assertEqual({entity["name"]: entity["state_topic"] for entity in entities}, {
            "Video": "cameras/clip/camera/status",
            **{f"door {key}": "cameras/clip/counts/door" for key in ("in", "out")},
            **{f"{ZONE} {key}": COUNTS for key in counts}})
        self.assertEqual(len({entity["unique_id"] for entity in entities}), 6)

    def test_each_camera_has_its_own_state(self):
        good = f"{self.defaults}[camera good]\nuri=mock://good\n"
        site = self.start(good + "[camera clip]\nuri=mock://bad-format\nzones.config=zones.ini\n"
                          "discovery-prefix=home\n")
        expected = {"cameras/good/camera/status": "online", "cameras/clip/status": "online",
                    "cameras/clip/camera/status": "offline",
                    COUNTS: '{"in":0,"out":0,"occupancy":0}'}
        self.wait_for(expected)

        self.broker.kill()
        self.broker.wait()
        self.start_broker()
        self.wait_for(expected)

        site.reload(good)
        found = self.wait_for({"cameras/clip/status": "offline"})
        self.assertEqual([topic for topic in found if not topic.endswith("/status")], [])
        self.assertEqual(site.stop(), 0)
        self.wait_for({"cameras/good/camera/status": "offline"})


running.main()
