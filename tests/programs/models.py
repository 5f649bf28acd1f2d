"""Runs cudadetect-models, linked against models-table.c, against servers on loopback.

usage: models.py TEST_BUILD REAL_PROGRAM
"""

import hashlib
import os
import pty
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from models_server import MODEL, PATIENCE, SIGNATURE, Server

PROGRAM, REAL_PROGRAM = (os.path.abspath(sys.argv.pop(1)) for _ in range(2))


class ModelsTest(unittest.TestCase):
    def setUp(self):
        self.root = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.root)
        self.file = self.root / "user/cudadetect/models/toy-net.onnx"
        self.env = {
            **{name: value for name, value in os.environ.items()
               if not name.lower().endswith("_proxy")},
            "XDG_DATA_HOME": str(self.root / "user"), "XDG_DATA_DIRS": str(self.root / "system"),
            "GST_DETECT_MODEL_PATH": f":{self.root / 'named'}", "LC_ALL": "C.UTF-8",
            "GIO_USE_PROXY_RESOLVER": "dummy", "GIO_USE_VFS": "local",
            "G_DEBUG": "fatal-warnings"}
        self.server = self.serve()

    def serve(self, **options):
        server = Server(**options)
        self.addCleanup(server.stop)
        return server

    def closed_address(self):
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{holder.getsockname()[1]}"

    def start(self, *arguments, program=PROGRAM, stderr=subprocess.STDOUT, **env):
        process = subprocess.Popen(
            [program, *arguments], env={**self.env, **env}, encoding="utf-8",
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=stderr,
            # A shell starts a background job with Ctrl-C ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(process.wait, PATIENCE)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        output = process.communicate(timeout=PATIENCE)[0]
        self.assertEqual(process.returncode, status, output)
        return output

    def call(self, *arguments, status=0, **options):
        return self.finish(self.start(*arguments, **options), status)

    def get_from(self, way):
        mirror = way if "://" in way else f"http://{self.server.address}/{way}"
        return "get", "toy-net", "--mirror", mirror

    def get(self, way="good", *arguments, **options):
        return self.call(*self.get_from(way), *arguments, **options)

    def start_paused(self, way="paused"):
        process = self.start(*self.get_from(way))
        self.assertTrue(self.server.waiting.acquire(timeout=PATIENCE))
        return process

    def put(self, path, contents):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
        return path

    def assert_files(self, expected):
        found = {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}
        self.assertEqual(set(found), set(expected))
        self.assertTrue(found == expected, "the contents differ")


class Commands(ModelsTest):
    def test_real_table(self):
        self.assertRegex(
            " ".join(self.call("list", program=REAL_PROGRAM).split()),
            "yunet .*WIDER FACE.*non-commercial.*unsettled.* yolox-nano .*absent.*Apache-2.0")

    def test_help_and_version(self):
        self.assertIn("get NAME", self.call("--help"))
        self.assertRegex(self.call("--version"), r"^cudadetect-models \d+\.\d+")

    def test_bad_arguments(self):
        for arguments, message in [
            ([], "--help"), (["get"], "--help"), (["list", "more"], "--help"),
            (["get", "other"], "inside, left-out, toy-net"), (["get", "left-out"], "left out"),
            (["list", "--timeout=0"], "at least 1"), (["list", "--folder", ""], "empty"),
            *((["get", "toy-net", "--mirror", mirror], "--mirror takes") for mirror in [
                "", "folder", "file:///folder", "http://", f"http://{self.server.address}/?a"]),
        ]:
            with self.subTest(arguments):
                self.assertIn(message, self.call(*arguments, status=1))

    def test_built_in(self):
        self.assertIn("built in", self.call("get", "inside"))
        self.assertRegex(self.call("list"), "(?s)inside.*built in.*left-out.*not in this build")

    def test_states(self):
        self.assertIn("absent; 'cudadetect-models get toy-net'", self.call("list"))
        self.put(self.file, MODEL[::-1])
        self.assertIn(f"damaged or unreadable, at {self.file}", self.call("list"))
        self.assertIn("damaged", self.get())
        self.assertIn(f"present, at {self.file}", self.call("list"))
        self.assert_files({self.file: MODEL})

    def test_present_copies_in_order(self):
        for folder in ("system/cudadetect/models", "user/cudadetect/models", "named"):
            for name in ("toy_net.onnx", "toy-net.onnx"):
                path = self.put(self.root / folder / name, MODEL)
                self.assertIn(f"already at {path}", self.get())
        self.assertEqual(self.server.requests, [])

    def test_damaged_copy_that_comes_first(self):
        other = self.put(self.root / "named/toy-net.onnx", b"other")
        for _ in range(2):
            self.assertIn(f"finds {other} first", self.get(status=1))
        self.assertEqual(len(self.server.requests), 1)
        self.assert_files({self.file: MODEL, other: b"other"})

    def test_folder(self):
        self.put(self.file, MODEL)
        folder = self.root / "a/b"
        self.assertIn("absent", self.call("list", "--folder", folder))
        self.get("good/", "--folder", folder)
        self.assert_files({self.file: MODEL, folder / "toy-net.onnx": MODEL})


class Fetching(ModelsTest):
    def test_redirect_and_log(self):
        output = self.get("moved")
        self.assert_files({self.file: MODEL})
        self.assertEqual(self.server.requests[1], f"GET /good/toy_net.onnx?{SIGNATURE}")
        self.assertIn("100%", output)
        self.assertIn("Made up,", output)
        self.assertLessEqual(output.count("%"), 4)

    def test_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.get(stderr=theirs)
        os.close(theirs)
        shown = b""
        with self.assertRaises(OSError):  # which is how a terminal ends
            while part := os.read(ours, 4096):
                shown += part
        self.assertIn(b"\r100% of", shown)
        self.assertEqual(shown.count(b"\n"), 2)

    def test_bad_answers_change_nothing(self):
        self.put(self.file, b"old")
        for way, message in {
            "missing": "404", "wrong": "another file", "short": "only 1023999 of",
            "long": "more than", "endless": "more than", "endless-error": "500",
            "cut": "Could not fetch", "loop": "redirects",
        }.items():
            with self.subTest(way):
                self.assertIn(message, self.get(way, status=1))
                self.assert_files({self.file: b"old"})

    def test_stalls(self):
        for way in ("silent", "paused"):
            self.assertIn("Nothing arrived for 1 s", self.get(way, "--timeout=1", status=1))
        self.assert_files({})

    def test_offline(self):
        output = self.get(f"http://me:secret@{self.closed_address()}", status=1)
        for part in ("authors://release/toy_net.onnx", hashlib.sha256(MODEL).hexdigest(),
                     str(self.file)):
            self.assertIn(part, output)
        self.assertNotIn("secret", output)

    def test_interruptions(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            process = self.start_paused()
            process.send_signal(number)
            self.finish(process, -number)
            self.assert_files({})

    def test_several_at_once(self):
        slow, wrong = self.start_paused(), self.start_paused("paused-wrong")
        self.get()
        self.server.resume.set()
        self.finish(slow)
        self.finish(wrong, 1)
        self.assert_files({self.file: MODEL})

    def test_unwritable_folder(self):
        # Permissions would not stop root.
        obstacle = self.put(self.root / "user", b"")
        self.assertIn(f"Cannot write to {obstacle}", self.get(status=1))
        self.assertEqual(self.server.requests, [])

    def test_no_room(self):
        self.put(self.file, b"old")
        self.assertIn(f"Could not save {self.file}", self.call(
            "-c", 'ulimit -f 500 && exec "$0" "$@"', PROGRAM, *self.get_from("good"),
            program="sh", status=1))
        self.assert_files({self.file: b"old"})

    def test_without_tls(self):
        self.assertIn("install glib-networking", self.get(
            f"https://{self.server.address}/good", GIO_USE_TLS="dummy", status=1))

    def test_untrusted_certificate(self):
        pem = self.root / "server.pem"
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=127.0.0.1", "-keyout", pem, "-out", pem],
            check=True, capture_output=True, timeout=PATIENCE)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(pem)
        server = self.serve(tls=tls)
        self.assertIn("certificate", self.get(f"https://{server.address}/good", status=1))
        self.assertEqual(server.requests, [])


class Proxies(ModelsTest):
    def test_variables(self):
        proxy, closed = self.serve(), self.closed_address()
        for variables, is_used in [
            ({"http_proxy": f"http://{proxy.address}/"}, True),
            ({"http_proxy": proxy.address, "HTTP_PROXY": closed, "all_proxy": closed}, True),
            ({"http_proxy": "", "HTTP_PROXY": proxy.address}, True),
            ({"all_proxy": proxy.address, "no_proxy": "example.invalid,"}, True),
            ({"https_proxy": proxy.address}, False),
            ({"http_proxy": proxy.address, "no_proxy": "example.invalid, 127.0.0.1"}, False),
            ({"http_proxy": proxy.address, "NO_PROXY": "127.0.0.0/8"}, False),
            ({"http_proxy": proxy.address, "no_proxy": "*"}, False),
        ]:
            with self.subTest(variables):
                self.file.unlink(missing_ok=True)
                proxy.requests.clear()
                self.server.requests.clear()
                self.get(**variables)
                self.assertEqual((len(proxy.requests), len(self.server.requests)),
                                 (1, 0) if is_used else (0, 1))

    def test_https_asks_for_a_tunnel(self):
        proxy = self.serve()
        self.get(f"https://{self.server.address}/good", https_proxy=proxy.address, status=1)
        self.assertEqual(proxy.requests, [f"CONNECT {self.server.address}"])

    def test_password(self):
        proxy = self.serve(login="me:secret@/#% x")
        address = f"http://me:secret%40%2F%23%25%20x@{proxy.address}"
        # The proxy answers 403 to a tunnel only once it has the password.
        self.assertRegex(self.get(
            f"https://{self.server.address}/good", https_proxy=address, status=1), "403|Forbidden")
        self.assertNotIn("secret", self.get(http_proxy=address))
        self.assert_files({self.file: MODEL})
        self.assertEqual(self.server.requests, [])

    def test_wrong_password_is_tried_once(self):
        for scheme in ("http", "https"):
            proxy = self.serve(login="me:other")
            self.assertIn("407", self.get(f"{scheme}://{self.server.address}/good",
                                          all_proxy=f"me:secret@{proxy.address}", status=1))
            self.assertEqual(len(proxy.requests), 2)

    def test_failures_keep_the_password(self):
        proxy = self.serve(login="me:other")
        for address, message in [
            (f"http://me:secret@{proxy.address}", "407"),
            (f"http://me:a@secret@{proxy.address}", "407"),
            (f"http://me:secret@{self.closed_address()}", "proxy"),
            (f"socks5h://me:secret@{self.closed_address()}", "proxy"),
            (f"odd://me:secret@{proxy.address}", "odd"),
            (f"http://me:secret/@{proxy.address}", "http_proxy is not"),
            (f"http://{proxy.address}#secret@{proxy.address}", "http_proxy is not"),
            ("http://me:secret@", "http_proxy is not"),
        ]:
            with self.subTest(address):
                output = self.get(http_proxy=address, status=1)
                self.assertIn(message, output)
                self.assertNotIn("secret", output)
        self.assertEqual(self.server.requests, [])


if __name__ == "__main__":
    unittest.main()
