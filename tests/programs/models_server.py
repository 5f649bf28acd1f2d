"""A web server and proxy on loopback. A path's first folder says how it behaves."""

import base64
import contextlib
import http.server
import threading
from urllib.parse import urlsplit

MODEL = bytes(range(256)) * 4000
PATIENCE = 60
# A release on GitHub redirects to a signed address, which must stay as it is.
SIGNATURE = "sig=a%2Fb%2B%3D&name=c%3B%20d"


class Handler(http.server.BaseHTTPRequestHandler):
    timeout = PATIENCE

    def log_message(self, *arguments):
        pass

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def admit(self):
        self.server.requests.append(f"{self.command} {self.path}")
        if not self.server.login or self.headers["Proxy-Authorization"] == \
                "Basic " + base64.b64encode(self.server.login.encode()).decode():
            return True
        self.answer(407, Proxy_Authenticate='Basic realm="proxy"')
        return False

    def wait(self):
        self.server.waiting.release()
        self.server.resume.wait(2 * PATIENCE)

    def do_CONNECT(self):
        if self.admit():
            self.answer(403)

    def do_GET(self):
        # As a proxy it answers by itself, and passes nothing on.
        if self.admit():
            with contextlib.suppress(ConnectionError):
                self.behave(*urlsplit(self.path).path.split("/", 2)[1:])

    def behave(self, way, name):
        if name != "toy_net.onnx" or way == "missing":
            self.answer(404, b"Not here")
        elif way == "good":
            self.answer(200, MODEL)
        elif way in ("moved", "loop"):
            self.answer(302, Location=f"/{'good' if way == 'moved' else way}/{name}?{SIGNATURE}")
        elif way == "wrong":
            self.answer(200, MODEL[:-1] + b"x")
        elif way == "short":
            self.answer(200, MODEL[:-1])
        elif way == "long":
            self.answer(200, MODEL + b"x")
        elif way == "cut":
            self.answer(200, MODEL[:1000], Content_Length=len(MODEL))
        elif way in ("endless", "endless-error"):
            self.answer(200 if way == "endless" else 500, Content_Length=None)
            while not self.server.resume.is_set():
                self.wfile.write(MODEL)
        elif way == "silent":
            self.wait()
        elif way in ("paused", "paused-wrong"):
            self.answer(200, MODEL[:600000], Content_Length=len(MODEL))
            self.wait()
            self.wfile.write(MODEL[600000:] if way == "paused" else bytes(len(MODEL) - 600000))


class Server(http.server.ThreadingHTTPServer):
    def __init__(self, login=None, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.login = login
        self.requests = []
        self.waiting, self.resume = threading.Semaphore(0), threading.Event()
        self.address = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.resume.set()
        self.shutdown()
        self.server_close()
