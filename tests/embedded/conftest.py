import hashlib
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

NLI_LABELS = ["entailment", "neutral", "contradiction"]
REVISION = "a" * 40


@pytest.fixture(autouse=True)
def no_real_hub(monkeypatch):
    for name in [name for name in os.environ if name.startswith("HF_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture(scope="session")
def write_model():
    pytest.importorskip("onnxruntime", reason="needs the extra `local`")
    from embedded.tiny_models import write_model

    return write_model


@pytest.fixture
def embedder_folder(write_model, tmp_path):
    return write_model(tmp_path / "vectors")


@pytest.fixture
def nli_folder(write_model, tmp_path):
    return write_model(tmp_path / "nli", NLI_LABELS)


class Hub(ThreadingHTTPServer):
    """Serves one folder as the model `acme/tiny`, as the Hugging Face Hub would."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.folder = folder
        self.downloads = []
        self.halfway = threading.Event()
        self.go_on = threading.Event()
        self.go_on.set()


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.start_reply()

    def do_GET(self):
        body = self.start_reply()
        self.server.downloads.append(self.path.rpartition("/")[2])
        self.wfile.write(body[: len(body) // 2])
        if self.path.endswith(".safetensors"):
            self.server.halfway.set()
            self.server.go_on.wait(30)
        self.wfile.write(body[len(body) // 2 :])

    def start_reply(self):
        files = {file.name: file for file in self.server.folder.iterdir()}
        status, body = 200, b"{}"
        if self.path.startswith("/api/models/acme/tiny"):
            siblings = [{"rfilename": name} for name in files]
            info = {"id": "acme/tiny", "sha": REVISION, "siblings": siblings, "cardData": {"license": "isc"}}
            body = json.dumps(info).encode()
        elif self.path.startswith(f"/acme/tiny/resolve/{REVISION}/"):
            body = files[self.path.rpartition("/")[2]].read_bytes()
        else:
            status = 404
        self.send_response(status)
        self.send_header("X-Error-Code", "RepoNotFound" if status == 404 else "")
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(embedder_folder, monkeypatch):
    """Child processes use this in place of the real Hub."""
    with Hub(embedder_folder) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.go_on.set()
        server.shutdown()
