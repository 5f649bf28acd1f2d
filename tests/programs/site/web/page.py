"""The page in Chromium, over made-up cameras."""

import re
import subprocess
import unittest
from pathlib import Path

from browser import Browser
from served import ODD_NAME, OFFLINE, PATIENCE, Served, wait_until

ZONES = Path("zones.ini")
PHONE = 390, 800


class Page(Served):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.quit)
        cls.picture = subprocess.check_output(
            "gst-launch-1.0 -q videotestsrc num-buffers=1 ! video/x-raw,width=640,height=360 "
            "! jpegenc ! fdsink".split(), timeout=PATIENCE)

    def setUp(self):
        super().setUp()
        Path("picture.jpg").write_bytes(self.picture)
        self.browser.errors()

    def tearDown(self):
        self.browser.driver.get("about:blank")
        self.assertEqual([error for error in self.browser.errors()
                          if "Failed to load resource" not in error], [])

    def expect_points(self, name, *expected):
        text = re.search(rf" {re.escape(name)}\]\npoints=(.*)", ZONES.read_text("utf-8"))[1]
        found = [float(number) for number in re.split("[,;]", text)]
        self.assertEqual(len(found), 2 * len(expected), text)
        for number, wanted in zip(found, [axis for point in expected for axis in point]):
            self.assertAlmostEqual(number, wanted, delta=0.006, msg=text)

    def test_names_are_text_behind_a_token_on_a_phone(self):
        browser = self.browser
        self.list_cameras({"gate": {}, ODD_NAME: {
            "state": OFFLINE, "problem": ODD_NAME, "line": ODD_NAME}})
        ZONES.write_text(f"[line {ODD_NAME}]\npoints=0,0; 1,1\n", "utf-8")
        Path("token").write_text("correct-horse")
        self.start(token="token", history="history.db")
        self.record(ODD_NAME, [], [("2024-01-01T00:00Z", "line-cross", ODD_NAME, "in", None)])
        browser.open(self.url.replace("//", "//me:correct-horse@"), *PHONE)

        browser.wait_for_text("#summary", "1 of 2 online")
        self.assertEqual(browser.texts(".tile b"), ["gate", ODD_NAME])
        self.assertEqual(browser.texts(".tile p"), ["12.5 frames/s", ODD_NAME])
        browser.click(".tile:last-child")
        for selector in "#name", "#problem", "#counts", "#events", "#subject":
            browser.wait_for_text(selector, ODD_NAME)
        browser.click("#edit")
        for selector in "#shapes", "#canvas":
            browser.wait_for_text(selector, ODD_NAME)
        self.assertEqual(browser.texts("img[onerror]"), [])
        self.assertEqual(browser.script("return document.documentElement.scrollWidth"), PHONE[0])
        self.assertIn("watched_seconds", browser.download_csv())

    def test_chart(self):
        browser = self.browser
        self.start(history="history.db")
        self.record("gate", [("2024-10-27T01:00+02:00", "2024-10-27T04:00+01:00", None)],
                    [("2024-10-27T02:10+01:00", "line-cross", "door", "in", None)] * 6 +
                    [("2024-10-27T03:10+01:00", "zone-enter", "yard", None, None)] * 2)
        browser.open(self.url)
        browser.find("#csv")
        browser.choose("#day", "2024-10-28")
        browser.click("#earlier")
        browser.wait_for_text("#legend", "6 in")
        self.assertEqual(browser.texts("#chart .value"), ["6"])
        self.assertEqual((len(browser.texts("#chart .watched")), len(browser.texts("#chart .gap"))),
                         (4, 21))
        browser.click("#chart .series-0")
        browser.wait_for_text("#reading", "27 Oct 2024, 02:00: 6 in, 0 out")
        self.assertIn("2024-10-27 02:00,UTC+01:00,3600,3600,6,0,0,0", browser.download_csv())

        browser.choose("#subject", "Zone yard")
        browser.choose("#span", "365 day")
        wait_until(lambda: len(browser.texts("#chart .gap")) == 364)
        browser.wait_for_text("#legend", "2 entered")

    def test_editing_with_a_mouse_and_a_finger(self):
        browser = self.browser
        self.start()
        kept = "# Mine.\n[frame]\nsize=100x100\n[line old]\nPoints = 90,10; 90,90 # exact\n"
        for size in (), PHONE:
            ZONES.write_text(kept)
            browser.open(self.url, *size)
            browser.click("#edit")
            browser.draw("zone", "yard", (.1, .2), (.5, .2), (.5, .8), (.1, .8), (.1, .2))
            browser.type("#shape-loiter", "2.5")
            browser.stroke((.5, .8), (.55, .85), (.6, .9))
            browser.stroke((.3, .2), (.3, .15), (.3, .1))
            browser.stroke((.1, .8))
            browser.click("#remove-corner")
            browser.stroke((.35, .4), (.38, .4), (.4, .4))
            browser.click("#add-line")
            browser.stroke((.75, .99), (.75, .5), (.75, -.02))
            browser.type("#shape-name", "yard")
            browser.click("#save")
            browser.wait_for_text("#zone-problem", "already uses this name")
            browser.type("#shape-name", "door")
            browser.click("#reverse")
            browser.save()
            self.expect_points("yard", (.15, .2), (.35, .1), (.55, .2), (.65, .9))
            self.expect_points("door", (.75, 0), (.75, 1))
            self.assertTrue(ZONES.read_text().startswith(kept))
            self.assertIn("loiter-seconds=2.5", ZONES.read_text())

        browser.click("#edit")
        browser.click("#shapes button:last-child")
        browser.click("#remove")
        browser.save()
        self.assertNotIn("door", ZONES.read_text())
        self.assertEqual(self.logged("apply"), ["zones.ini"] * 3)

    def test_turned_pictures(self):
        """A line is drawn upwards from (0.2, 0.9), so "in" is to the right but in a mirror."""
        browser = self.browser
        self.start()
        for turn, points in enumerate([
                [(.2, .9), (.2, .3)], [(.9, .8), (.3, .8)], [(.8, .1), (.8, .7)],
                [(.1, .2), (.7, .2)], [(.8, .9), (.8, .3)], [(.2, .1), (.2, .7)],
                [(.9, .2), (.3, .2)], [(.1, .8), (.7, .8)]]):
            ZONES.write_text("")
            self.list_cameras({"gate": {"turn": turn}})
            browser.open(self.url)
            browser.click("#edit")
            browser.draw("line", "door", (.2, .9), (.2, .3))
            corner, word = browser.find("#canvas .corner"), browser.find("#canvas text")
            self.assertEqual((word.text, word.rect["x"] > corner.rect["x"]), ("in", turn < 4))
            browser.save()
            self.expect_points("door", *points)

    def test_only_what_is_seen_is_fetched(self):
        browser = self.browser
        self.list_cameras({f"camera{number}": {} for number in range(30)})
        self.start()
        browser.open(self.url, *PHONE)

        def fetched():
            return [line.split()[0] for line in self.logged("picture")]

        wait_until(lambda: fetched().count("camera0") >= 2)
        self.assertLessEqual(set(fetched()), {f"camera{number}" for number in range(4)})
        browser.type("#filter", "A29")
        wait_until(lambda: "camera29" in fetched())

        self.stop(self.host)
        browser.wait_for_text("#alarm", "does not answer")


if __name__ == "__main__":
    unittest.main()
