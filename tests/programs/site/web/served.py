"""Runs the web server over made-up cameras, in a fresh folder."""

import http.client
import json
import os
import sqlite3
import subprocess
import tempfile
import time
import unittest
from contextlib import closing
from datetime import datetime
from pathlib import Path
from urllib.parse import urlencode, urlsplit

PATIENCE = 60
ONLINE, OFFLINE = 1, 2
COUNTS = ("counts, door=(structure)[line, in=(guint64)3, out=(guint64)4], "
          "yard=(structure)[zone, in=(guint64)7, out=(guint64)5, occupancy=(uint)2]")
ODD_NAME = "=1+1 <img src=x onerror=alert(1)> \"é\" \\ '; -- & %41 #"


def skip(reason):
    print(f"SKIP: {reason}", flush=True)
    raise SystemExit(77)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def milliseconds(text):
    return int(datetime.fromisoformat(text).timestamp() * 1000)


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, "/")
        os.chdir(folder.name)


class Served(InFolder):
    def setUp(self):
        super().setUp()
        self.list_cameras({"gate": {}})

    def list_cameras(self, cameras):
        usual = {"state": ONLINE, "zones": "zones.ini", "counts": COUNTS}
        Path("new.ini").write_text("".join(
            f"[{name}]\n" + "".join(f"{key}={value}\n" for key, value in (usual | keys).items())
            for name, keys in cameras.items()), "utf-8")
        os.replace("new.ini", "cameras.ini")

    def start(self, listen="127.0.0.1:0", token="", history=""):
        """Returns the error, if there is one."""
        with open("log", "wb") as log:
            self.host = subprocess.Popen(
                [os.environ["WEB_HOST"], listen, token, history], stdin=subprocess.PIPE,
                stdout=log, env=os.environ | {"TZ": "Europe/Berlin", "CHARSET": "UTF-8"})
        self.addCleanup(self.stop, self.host)
        wait_until(lambda: self.logged("url") or self.logged("error"))
        if self.logged("error"):
            return self.logged("error")[0]
        self.url = self.logged("url")[0]
        self.address = urlsplit(self.url).hostname, urlsplit(self.url).port
        return None

    def stop(self, host):
        host.stdin.close()
        self.assertEqual(host.wait(PATIENCE), 0)

    def logged(self, word):
        lines = Path("log").read_text("utf-8").split("\n")[:-1]
        return [line.split(" ", 1)[1] for line in lines if line.startswith(word + " ")]

    def ask(self, path, method="GET", body=None, headers=None, **query):
        """The answer has its body in `text`."""
        with closing(http.client.HTTPConnection(*self.address, timeout=PATIENCE)) as connection:
            connection.request(method, f"{path}?{urlencode(query)}" if query else path,
                               body, headers or {})
            answer = connection.getresponse()
            answer.text = answer.read().decode("utf-8")
            return answer

    def get(self, path, **query):
        answer = self.ask(path, **query)
        self.assertEqual(answer.status, 200, answer.text)
        is_json = answer.headers["Content-Type"] == "application/json"
        return json.loads(answer.text) if is_json else answer.text

    def record(self, camera, periods=(), events=()):
        """Periods have a start, stop and outage; events a time, type, name, direction, snapshot."""
        with closing(sqlite3.connect("history.db", timeout=PATIENCE)) as db, db:
            number = db.execute("INSERT INTO cameras (name) VALUES (?)", [camera]).lastrowid
            db.executemany("INSERT INTO periods VALUES (?, ?, ?, ?)", [
                (number, milliseconds(start), milliseconds(stop), outage)
                for start, stop, outage in periods])
            db.executemany(
                "INSERT INTO events (camera, time, type, name, direction, snapshot, label) "
                "VALUES (?, ?, ?, ?, ?, ?, 'person')",
                [(number, milliseconds(when), *rest) for when, *rest in events])
