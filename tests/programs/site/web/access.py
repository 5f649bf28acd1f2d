"""Whom the server answers, and the limits of a request."""

import base64
import socket
import unittest
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from served import PATIENCE, Served, wait_until

TOKEN = "correct-horse"
PATHS = ["/", "/page.js", "/metrics", "/api/cameras", "/api/picture", "/api/events",
         "/api/snapshot", "/api/totals", "/api/totals.csv", "/api/zones"]


class Access(Served):
    def connect(self):
        client = socket.create_connection(self.address, PATIENCE)
        self.addCleanup(client.close)
        return client

    def status_line(self, request):
        client = self.connect()
        try:
            client.sendall(request)
            return client.recv(12)
        except ConnectionError:
            return b""

    def test_bad_settings_name_their_cause(self):
        Path("short").write_text("abc\n")
        for listen, token, cause in [
                ("0.0.0.0:0", "", "needs --token-file"), ("[::]:0", "", "needs --token-file"),
                ("8080", "", "an IP address and a port"), ("127.0.0.1", "", "and a port"),
                ("127.0.0.1:70000", "", "and a port"), (":8080", "", "and a port"),
                ("127.0.0.1:0", "missing", "missing: No such file"),
                ("127.0.0.1:0", "short", "at least 8 characters")]:
            self.assertIn(cause, self.start(listen, token))
        self.start("localhost:0")
        self.assertIn("already in use", self.start(f"127.0.0.1:{self.address[1]}"))

    def test_token(self):
        Path("token").write_text(TOKEN + "\r\n", "utf-8-sig")
        self.start(token="token")

        def basic(login):
            return "Basic " + base64.b64encode(login.encode()).decode()

        for path in PATHS + ["/healthz/../metrics"]:
            answer = self.ask(path, camera="gate")
            self.assertEqual(answer.status, 401, path)
            self.assertIn("Basic", answer.headers["WWW-Authenticate"])
        self.assertEqual(self.ask("/api/zones", "POST", "version=", camera="gate").status, 401)
        self.assertEqual(self.get("/healthz"), "ok\n")
        for authorization, status in [
                (f"Bearer {TOKEN}", 200), (basic(f"anyone:{TOKEN}"), 200), ("Bearer ", 401),
                (f"Bearer {TOKEN}x", 401), (f"Bearer {TOKEN[:-1]}", 401), (basic(TOKEN), 401),
                (basic(f"{TOKEN}:"), 401), ("Basic !", 401), (TOKEN, 401)]:
            headers = {"Authorization": authorization, "Host": "site.example:8080"}
            self.assertEqual(self.ask("/metrics", headers=headers).status, status, authorization)
        headers = {"Authorization": f"Bearer {TOKEN}", "Origin": "http://other.example"}
        self.assertEqual(self.ask("/metrics", headers=headers).status, 403)

    def test_other_sites_are_refused(self):
        self.start()
        own = self.url.rstrip("/")
        for headers in [{"Host": "other.example"}, {"Host": "127.0.0.1.other.example"},
                        {"Host": "localhost.example"}, {"Origin": "http://other.example"},
                        {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"},
                        {"Origin": own + ".example"}, {"Sec-Fetch-Site": "cross-site"},
                        {"Sec-Fetch-Site": "same-site"}]:
            for method in "GET", "POST":
                answer = self.ask("/api/zones", method, headers=headers, camera="gate")
                self.assertEqual(answer.status, 403, headers)
        for headers in [{"Host": "localhost:9"}, {"Host": "[::1]:9"}, {"Origin": own}]:
            self.get("/api/cameras", headers=headers)

        page = self.ask("/", headers={"Sec-Fetch-Site": "cross-site"})
        self.assertEqual(page.status, 200)
        self.assertIn("frame-ancestors 'none'", page.headers["Content-Security-Policy"])
        self.assertEqual(page.headers["Cross-Origin-Resource-Policy"], "same-origin")

    def test_odd_requests(self):
        self.start()
        self.assertEqual(self.ask("/healthz", "HEAD").status, 200)
        self.assertEqual(self.ask("/metrics", "DELETE").status, 405)
        self.assertEqual(self.ask("/cameras.ini").status, 404)
        self.assertEqual(self.ask("/api/picture?camera=%ff").status, 404)
        self.get("/api/zones?&camera=gate&")
        self.assertEqual(self.get("/healthz", headers={"Range": "bytes=0-0,0-1"}), "ok\n")
        host = b" HTTP/1.1\r\nHost: localhost\r\n"
        for request, statuses in [
                (b"POST /api/zones" + host + b"Content-Length: 9999999999\r\n\r\n", [413]),
                (b"POST /..%2f" + host + b"Content-Length: 9999999999\r\n\r\n", [413]),
                (b"POST /api/zones" + host + b"Transfer-Encoding: chunked\r\n\r\n", [411]),
                (b"GET / HTTP/1.0\r\n\r\n", [403]), (b"nonsense\r\n\r\n", [400]),
                (b"OPTIONS *" + host + b"\r\n", [404, 405])]:
            self.assertIn(int(self.status_line(request)[9:]), statuses, request)
        self.assertEqual(self.ask("/api/zones", "POST", bytes(3 << 20)).status, 413)
        long_header = b"GET /" + host + b"X: y\r\n" * 60000 + b"\r\n"
        self.assertNotIn(b"200", self.status_line(long_header))
        self.get("/healthz")

    def test_silent_clients_keep_nobody_out(self):
        self.start()
        self.get("/healthz")
        descriptors = Path(f"/proc/{self.host.pid}/fd")
        usual = len(list(descriptors.iterdir()))
        clients = [self.connect() for _ in range(100)]
        clients[-1].sendall(b"GET / HT")
        self.get("/healthz")
        self.assertEqual([client.recv(1) for client in clients], [b""] * 100)
        wait_until(lambda: len(list(descriptors.iterdir())) <= usual)

    def test_a_stuck_camera_holds_up_only_pictures(self):
        self.start()
        Path("stuck").touch()
        leaver = self.connect()
        leaver.sendall(b"GET /api/picture?camera=gate HTTP/1.1\r\nHost: localhost\r\n\r\n")
        wait_until(lambda: self.logged("picture"))
        leaver.close()
        with ThreadPoolExecutor(16) as pool:
            asked = [pool.submit(self.ask, "/api/picture", camera="gate") for _ in range(16)]
            self.assertEqual(next(as_completed(asked)).result().status, 503)
            self.get("/healthz")
            self.get("/api/zones", camera="gate")
            Path("stuck").unlink()
        self.assertEqual(sorted(one.result().status for one in asked), [204] * 15 + [503])

    def test_stop_with_requests_under_way(self):
        self.start()
        Path("stuck").touch()
        self.connect().sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5\r\n\r\n")
        self.connect().sendall(b"GET /api/picture?camera=gate HTTP/1.1\r\nHost: localhost\r\n\r\n")
        wait_until(lambda: self.logged("picture"))
        self.host.stdin.close()
        Path("stuck").unlink()
        self.assertEqual(self.host.wait(PATIENCE), 0)


if __name__ == "__main__":
    unittest.main()
