"""A small Hub on loopback, with one model, that can refuse, stall and cut its answers."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c" * 40


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, headers=(), length=0):
        self.send_response(status)
        for header in (*headers, ("Content-Length", length)):
            self.send_header(*header)
        self.end_headers()

    def do_GET(self):
        state = self.server
        state.requests += 1
        if state.silent:
            return state.stopped.wait()
        if state.refusals:
            return self.answer(*state.refusals.pop())
        if state.page:
            self.answer(200, length=len(state.page))
            return self.wfile.write(state.page * (self.command == "GET"))
        if self.path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in state.files]
            body = json.dumps({"id": "lab/tiny", "sha": COMMIT, "siblings": siblings}).encode()
            self.answer(200, length=len(body))
            return self.wfile.write(body)
        if state.gated:
            return self.answer(401, [("X-Error-Code", "GatedRepo")])
        body = state.files[self.path.rsplit("/", 1)[1]]
        etag = hashlib.sha256(body).hexdigest()
        self.answer(200, [("X-Repo-Commit", COMMIT), ("ETag", f'"{etag}"')], len(body))
        if self.command == "GET":
            self.wfile.write(state.faults.pop()(body) if state.faults else body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(files):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.files = f"http://127.0.0.1:{server.server_port}", files
    server.requests, server.refusals, server.faults = 0, [], []
    server.page, server.gated = b"", False
    server.silent, server.stopped = False, threading.Event()
    threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.stopped.set()
            server.shutdown()
