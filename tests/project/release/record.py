"""Records the build as the release VERSION; see README.md. usage: record.py VERSION"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import cameras
import interface
import scenes


def record(release):
    def write(name, lines):
        (release / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    # The state file that is kept is one that this release wrote.
    scenes.unpack(release)
    scenes.play(scenes.walk(), f"{scenes.COUNT} ! fakesink")
    shutil.copyfile("state.ini", release / "state.ini")

    write("counting.jsonl", scenes.play_to_json(scenes.walk(), scenes.COUNT).splitlines())
    write("tampering.jsonl", scenes.play_to_json(scenes.tampering(), scenes.WATCH).splitlines())
    write("cameras.jsonl", (
        json.dumps({"to": to, "line": line}, ensure_ascii=False, separators=(",", ":"))
        for to, lines in cameras.run_site(release).items() for line in lines))
    write("interface.txt", sorted(interface.list_facts(release)))


def main(version):
    release = scenes.HERE / version
    if scenes.LEFT_OUT:
        sys.exit(f"A record needs a build with {', '.join(scenes.LEFT_OUT)}")
    if Path(release, "interface.txt").exists():
        sys.exit(f"{version} is already recorded")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        record(release)


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
