"""The cameras, pictures, events and totals that the server gives."""

import csv
import io
import re
import unittest
from pathlib import Path

from served import ODD_NAME, OFFLINE, Served, skip


def crossing(time, name="door"):
    return time, "line-cross", name, "in", None


class Answers(Served):
    def read_csv(self, **query):
        text = self.get("/api/totals.csv", **query).removeprefix("\ufeff")
        return list(csv.reader(io.StringIO(text, newline="")))

    def test_cameras_and_health(self):
        self.list_cameras({"gate": {}, ODD_NAME: {"state": OFFLINE, "problem": "It hung up."}})
        self.start()
        gate, odd = self.get("/api/cameras")["cameras"]
        self.assertEqual(gate, {
            "name": "gate", "state": "online", "problem": None, "rate": 12.5,
            "frames": 5000000000, "dropped_frames": 0, "outages": 0, "counts": [
                {"type": "line", "name": "door", "in": 3, "out": 4},
                {"type": "zone", "name": "yard", "in": 7, "out": 5, "occupancy": 2}]})
        self.assertEqual((odd["name"], odd["state"], odd["problem"]),
                         (ODD_NAME, "offline", "It hung up."))
        self.assertIn("--history", self.ask("/api/totals", camera="gate").text)
        self.assertEqual(self.get("/healthz"), "ok\n")
        Path("sick").touch()
        self.assertEqual(self.ask("/healthz").status, 503)

    def test_pictures(self):
        self.list_cameras({ODD_NAME: {"turn": 1}})
        self.start()
        self.assertEqual(self.ask("/api/picture", camera=ODD_NAME).status, 204)
        Path("picture.jpg").write_text("pixels")
        answer = self.ask("/api/picture", camera=ODD_NAME, size=320, plain=1)
        self.assertEqual((answer.text, answer.headers["Picture-Turn"]), ("pixels", "90r"))
        self.assertEqual(self.ask("/api/picture", camera=ODD_NAME, size=99999).status, 400)
        self.assertEqual(self.ask("/api/picture", camera="other").status, 404)
        self.assertEqual(self.logged("picture"), [f"{ODD_NAME} 1280 1", f"{ODD_NAME} 320 0"])

    def test_totals_when_the_clocks_go_back(self):
        self.start(history="history.db")
        self.record("gate", [("2024-10-27T01:30+02:00", "2024-10-27T04:00+01:00", None),
                             ("2024-10-27T04:00+01:00", "2024-10-27T09:00+01:00", "It hung up.")],
                    [crossing("2024-10-27T02:10+02:00"), crossing("2024-10-27T02:10+01:00"),
                     crossing("2024-10-27T02:59:59+01:00")])
        day = {"camera": "gate", "from": "2024-10-27"}
        totals = self.get("/api/totals", **day)
        self.assertEqual(totals["series"][0], {"type": "line-cross", "name": "door",
                         "direction": "in", "counts": [None, 0, 1, 2, 0] + [None] * 20})
        self.assertEqual([",".join(row) for row in self.read_csv(**day)[:7]], [
            "start,time_zone,seconds,watched_seconds,door in,door out,"
            "yard zone-enter,yard zone-leave",
            "2024-10-27 00:00,UTC+02:00,3600,0,,,,",
            "2024-10-27 01:00,UTC+02:00,3600,1800,0,0,0,0",
            "2024-10-27 02:00,UTC+02:00,3600,3600,1,0,0,0",
            "2024-10-27 02:00,UTC+01:00,3600,3600,2,0,0,0",
            "2024-10-27 03:00,UTC+01:00,3600,3600,0,0,0,0",
            "2024-10-27 04:00,UTC+01:00,3600,0,,,,"])
        self.assertEqual([",".join(row) for row in self.read_csv(**day, by="day", days=2)[1:]],
                         ["2024-10-27,UTC+02:00,90000,12600,3,0,0,0",
                          "2024-10-28,UTC+01:00,86400,0,,,,"])

        week = self.get("/api/totals", camera="gate", by="day", days=7)
        self.assertEqual(week["buckets"][6]["start"][:10], week["today"])
        for bad in {"from": "2024-02-30"}, {"from": "0001-01-01"}, {"days": 401}, {"by": "week"}:
            self.assertEqual(self.ask("/api/totals", **day | bad).status, 400, bad)

    def test_no_cell_is_a_formula(self):
        names = [ODD_NAME, "+1", "-1", "@SUM(A1)", "\t=1", "a;=1", "a,=1", 'a";"=1', "a\n=1"]
        self.list_cameras({ODD_NAME: {"counts": "counts"}})
        self.start(history="history.db")
        self.record(ODD_NAME, [], [crossing("2024-01-01T00:00+01:00", name) for name in names])
        day = {"camera": ODD_NAME, "from": "2024-01-01", "by": "day"}
        headings, row = self.read_csv(**day)
        self.assertEqual(row[4:], ["1"] * len(names))
        self.assertIn("'" + ODD_NAME.replace("; --", "; '--") + " in", headings)
        self.assertIsNone(re.search(r'[,;\t\n][" ]*[-+=@]', self.get("/api/totals.csv", **day)))

    def test_events_and_their_snapshots(self):
        self.start(history="history.db")
        Path("a.jpg").write_text("pixels")
        self.record("gate", [], [("2024-07-01T12:00+02:00", "loiter", ODD_NAME, None, "a.jpg"),
                                 ("2024-07-01T12:01+02:00", "track-end", None, None, None)])
        self.assertEqual(len(self.get("/api/events", camera="gate", tracks=1)), 2)
        [event] = self.get("/api/events", camera="gate")
        self.assertEqual((event["local_time"], event["name"], event["snapshot"]),
                         ("2024-07-01T12:00:00+02:00", ODD_NAME, "a.jpg"))
        query = {"camera": "gate", "time": event["time"]}
        self.assertEqual(self.get("/api/snapshot", **query, snapshot="a.jpg"), "pixels")
        self.assertEqual(self.ask("/api/snapshot", **query, snapshot="cameras.ini").status, 404)
        self.assertEqual(self.ask("/api/snapshot").status, 404)


if __name__ == "__main__":
    if not Path("/usr/share/zoneinfo/Europe/Berlin").exists():
        skip("install tzdata")
    unittest.main()
