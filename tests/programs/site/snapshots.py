"""The pictures of events, and the history's record of both."""

import os
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path

import running
from running import EVERYWHERE, FACES

try:
    import cv2
except ImportError:
    running.skip("install python3-opencv")

ONE_EACH = "--snapshot-events=zone-enter"


class Snapshots(running.Case):
    def setUp(self):
        super().setUp()
        running.make_faces("plain.avi", 360, 264)
        Path("zones.ini").write_text("[zone all]\n" + EVERYWHERE)

    def run_site(self, video, *options, keys=""):
        return self.finish(f'[camera "é"/1]\nuri={video}\n{FACES}zones.config=zones.ini\n{keys}',
                           "--snapshots=pictures", *options)

    def take(self, video, *options, keys=""):
        """The picture of the first entry, and its object."""
        line, event = next(
            (line, event) for line in self.run_site(video, ONE_EACH, *options, keys=keys).lines()
            for event in line.get("events", []) if "snapshot" in event)
        box, = (box for box in line["objects"] if box.get("track") == event["track"])
        return cv2.imread(f"pictures/{event['snapshot']}").astype(int), box

    def test_events_name_their_files(self):
        events = running.events_of(self.run_site("plain.avi").lines())
        self.assertLessEqual({"track-start", "zone-enter"}, {event["type"] for event in events})
        self.assertCountEqual([event["snapshot"] for event in events], os.listdir("pictures"))
        for event in events:
            self.assertRegex(event["snapshot"], rf"^%22é%22%2F1_.*Z_\d_{event['type']}\.jpg$")

    def test_the_history_has_the_events_of_the_lines(self):
        if os.environ["SITE_HAS_SQLITE"] != "true":
            return print("SKIP: built without SQLite")
        events = running.events_of(self.run_site("plain.avi", ONE_EACH, "--history=db").lines())
        self.assertEqual({event["type"] for event in events if "snapshot" in event}, {"zone-enter"})
        with closing(sqlite3.connect("db")) as history:
            self.assertCountEqual(
                history.execute("SELECT type, name, track, snapshot FROM events").fetchall(),
                [tuple(map(event.get, ("type", "name", "track", "snapshot"))) for event in events])

    def test_pictures_have_their_true_shape(self):
        plain, _ = self.take("plain.avi")
        running.make_faces("narrow.mkv", 180, 264, "jpegenc ! matroskamux")
        running.make_sideways_faces("turned.mov")
        running.make_faces("ceiling.avi", 360, 264,
                           "videoflip video-direction=180 ! jpegenc ! avimux")
        for video, keys in (("narrow.mkv", ""), ("turned.mov", ""),
                            ("ceiling.avi", "detector.orientation=180")):
            picture, _ = self.take(video, keys=keys)
            self.assertEqual(picture.shape, (264, 360, 3), video)
            self.assertLess(abs(picture - plain).mean(), 6, video)

    def test_a_box_is_drawn_and_faces_are_hidden(self):
        plain, box = self.take("plain.avi")
        x, y, w, h = (box[key] for key in "xywh")
        inside, edge = (slice(y + 8, y + h - 8), slice(x + 8, x + w - 8)), (y + h - 1, x + w // 2)

        def detail(picture):
            return abs(cv2.Laplacian(picture[inside].astype(float), cv2.CV_64F)).mean()

        boxed, _ = self.take("plain.avi", "--snapshot-box")
        self.assertGreater(abs(boxed[edge] - plain[edge]).max(), 40)
        self.assertGreater(detail(boxed), 0.8 * detail(plain))

        # The camera itself knows of no faces.
        hidden, _ = self.take("plain.avi", "--snapshot-box", "--snapshot-hide-faces",
                              keys="detector.label=person")
        self.assertGreater(abs(hidden[edge] - plain[edge]).max(), 40)
        self.assertLess(detail(hidden), 0.3 * detail(plain))

    def test_the_oldest_go_and_other_files_stay(self):
        def make(days):
            time = datetime.now(timezone.utc) - timedelta(days=days)
            path = Path(f"pictures/old_{time:%Y%m%dT%H%M%S.%f}Z_0_loiter.jpg")
            path.write_bytes(bytes(400_000))
            return path

        os.mkdir("pictures")
        files = [make(days) for days in (1, 9, 3, 2)] + [Path("pictures/holiday.jpg")]
        files[-1].write_bytes(bytes(2_000_000))
        for options, kept in (([], [1, 1, 1, 1, 1]), (["--snapshot-days=7"], [1, 0, 1, 1, 1]),
                              (["--snapshot-megabytes=1"], [1, 0, 0, 1, 1])):
            self.take("plain.avi", *options)
            self.assertEqual([path.exists() for path in files], kept)


running.main()
