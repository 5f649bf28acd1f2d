"""/metrics, as Prometheus's own tool reads it."""

import shutil
import subprocess
import unittest

from served import ODD_NAME, OFFLINE, PATIENCE, Served, skip


class Metrics(Served):
    def test_promtool_takes_them(self):
        self.list_cameras({"gate": {}, ODD_NAME: {"state": OFFLINE, "line": 'a"b\\c'}})
        self.start(history="history.db")
        text = self.get("/metrics")
        checked = subprocess.run(["promtool", "check", "metrics"], input=text.encode(),
                                 capture_output=True, timeout=PATIENCE)
        self.assertEqual((checked.returncode, checked.stdout + checked.stderr), (0, b""))

        odd = ODD_NAME.replace("\\", "\\\\").replace('"', '\\"')
        for sample in [
                'camera_up{camera="gate"} 1', f'camera_up{{camera="{odd}"}} 0',
                f'camera_state{{camera="{odd}",state="offline"}} 1',
                'camera_frames_per_second{camera="gate"} 12.5',
                'camera_frames_total{camera="gate"} 5000000000',
                'line_crossings_total{camera="gate",line="door",direction="out"} 4',
                f'line_crossings_total{{camera="{odd}",line="a\\"b\\\\c",direction="in"}} 3',
                'zone_entries_total{camera="gate",zone="yard"} 7',
                'zone_exits_total{camera="gate",zone="yard"} 5',
                'zone_occupancy{camera="gate",zone="yard"} 2', "history_up 1"]:
            self.assertIn("cudadetect_" + sample, text.split("\n"))


if __name__ == "__main__":
    if not shutil.which("promtool"):
        skip("promtool is missing: install prometheus")
    unittest.main()
