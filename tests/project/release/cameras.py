"""Runs cudadetect-site on a camera list, with a stand-in for the MQTT broker."""

import json
import os
import re
import socketserver
import threading
from collections import defaultdict
from pathlib import Path

import scenes

CONNECT, PUBLISH, PING = 1, 3, 12


class Client(socketserver.StreamRequestHandler):
    """As much of MQTT 3.1.1 as a publisher with QoS 1 needs."""

    timeout = 120

    def read_body(self):
        size = 0
        for shift in range(0, 28, 7):
            byte, = self.rfile.read(1)
            size |= (byte & 127) << shift
            if byte < 128:
                break
        return self.rfile.read(size)

    def handle(self):
        while first := self.rfile.read(1):
            kind, body = first[0] >> 4, self.read_body()
            if kind == CONNECT:
                self.wfile.write(b"\x20\x02\0\0")
            elif kind == PING:
                self.wfile.write(b"\xd0\0")
            elif kind == PUBLISH:
                end = 2 + int.from_bytes(body[:2], "big")
                packet_id = body[end:end + 2] if first[0] & 6 else b""
                self.server.topics[body[2:end].decode()].append(
                    body[end + len(packet_id):].decode())
                if packet_id:
                    self.wfile.write(b"\x40\x02" + packet_id)
            else:
                return


def run_site(release):
    """Returns the lines by topic, with those of the standard output under `stdout`."""
    scenes.unpack(release)
    scenes.play(scenes.walk(), "avimux ! filesink location=video.avi")
    text = (release / "cameras.ini").read_text(encoding="utf-8")
    if "detectmqttsink" in scenes.LEFT_OUT:
        text = re.sub(r"^ *mqtt\..*", "", text, flags=re.M)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Client) as broker:
        broker.topics = defaultdict(list)
        # Whatever broker the list names, the lines go to the stand-in.
        text = re.sub(r"^ *mqtt\.port\b.*", "", text, flags=re.M)
        text = re.sub(r"^ *mqtt\.host\b.*",
                      f"mqtt.host=127.0.0.1\nmqtt.port={broker.server_address[1]}",
                      text, flags=re.M)
        Path("cameras.ini").write_text(text, encoding="utf-8")
        threading.Thread(target=broker.serve_forever, args=[0.05]).start()
        try:
            output = scenes.run(os.environ["RELEASE_SITE"], "cameras.ini")
        finally:
            broker.shutdown()

    # Whether `offline` is published or left to the last will depends on timing.
    return {"stdout": [json.loads(line) for line in output.splitlines()]} | {
        topic: lines[:1] if topic.endswith("/status") else [json.loads(line) for line in lines]
        for topic, lines in sorted(broker.topics.items())}
