"""A loopback judge for tests. It picks the option whose name is in the state, and can be told to misbehave."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def answer(body, sure=0.95):
    """A choice is the first option named in the state, else the last. A state with "yes" is true and scores top."""
    state = json.dumps(body["state"], ensure_ascii=False).lower()
    answers = {}
    for name, question in body["questions"].items():
        kind, criteria = question["type"], question.get("criteria")
        if kind == "noul":
            answers[name] = {"type": kind, "noul": sure if "yes" in state else round(1 - sure, 2)}
            continue
        keys = list(criteria) if kind == "choice" else [str(index) for index in range(len(criteria))]
        top = next((key for key in keys if key in state), keys[-1]) if kind == "choice" else keys[-("yes" in state)]
        probabilities = {key: sure if key == top else (1 - sure) / (len(keys) - 1) for key in keys}
        value = top if kind == "choice" else sum(int(key) * p for key, p in probabilities.items())
        answers[name] = {"type": kind, kind: value, "probabilities": probabilities, "confidence": 0.5}
    return {"model": body["model"], "answers": answers, "usage": {"input_tokens": 100, "output_tokens": 1}}


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(self.body)
        self.server.headers.append(self.headers)
        self.server.paths.append(self.path)
        with suppress(ConnectionError):
            self.server.behave(self)

    def send(self, status, content, headers=()):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def answer(self, sure=0.95):
        self.send(200, answer(self.body, sure))

    def drip(self, start):
        self.wfile.write(start)
        while not self.server.closing.wait(0.05):
            self.wfile.write(b"x")

    def log_message(self, *args):
        pass


FAULTS = {
    "hangs": lambda exchange: exchange.server.closing.wait(),
    "drips-headers": lambda exchange: exchange.drip(b"HTTP/1.1 200 OK\r\nX-Slow: "),
    "drips-body": lambda exchange: exchange.drip(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n"),
    "500": lambda exchange: exchange.send(500, b"oops"),
    "html": lambda exchange: exchange.send(200, b"<html>Please log in</html>"),
    "firewall": lambda exchange: exchange.send(403, b"<html>Blocked</html>"),
    "nonsense": lambda exchange: exchange.send(200, {"model": "m", "answers": {"x": 7}}),
    "not-http": lambda exchange: exchange.wfile.write(b"\x00\xff garbage\r\n\r\n"),
}


class JudgeServer(ThreadingHTTPServer):
    """Use it in a `with`. Set `behave` to a function of the `Exchange`; read what arrived in `bodies` and `headers`."""

    request_queue_size = 128

    def __init__(self, behave=Exchange.answer):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.behave = behave
        self.bodies, self.headers, self.paths = [], [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that gives up resets its connection."""
