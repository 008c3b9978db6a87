"""One POST under a wall-clock deadline.

An HTTP library's timeouts apply to each read, so they bound neither a dripping reply nor a slow name lookup. The
exchange therefore runs on a thread of its own, which the caller abandons at the deadline by closing its client.
"""

import ipaddress
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from agent_jev_hooks.judge.errors import InvalidAnswer, JudgeError, Misconfigured, Unavailable

if TYPE_CHECKING:
    import ssl

    import httpx

MAX_REPLY_BYTES = 8 * 2**20


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    """By lower-case name."""
    body: bytes


class Transport:
    """Posts to one URL and follows no redirect. Connections are kept, one for each concurrent caller."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._url = url
        self._headers = headers
        self._idle: SimpleQueue[httpx.Client] = SimpleQueue()

    def post(self, body: bytes, deadline: float) -> Reply:
        """Raises `TimeoutError` at `deadline`, a `time.monotonic()`, and a `JudgeError` for any other failure."""
        outcome: SimpleQueue[Reply | Exception] = SimpleQueue()
        borrowed: list[httpx.Client] = []

        def exchange() -> None:
            try:
                borrowed.append(self._borrow())
                outcome.put(self._send(borrowed[0], body, deadline))
            except Exception as error:
                outcome.put(error)

        threading.Thread(target=exchange, name="judge-request", daemon=True).start()
        try:
            result = outcome.get(timeout=max(0.0, deadline - time.monotonic()))
        except Empty:
            result = TimeoutError()
        if isinstance(result, Reply):
            self._idle.put(borrowed[0])
            return result
        for client in borrowed:
            client.close()
        raise result if isinstance(result, JudgeError | TimeoutError) else self._explain(result)

    def _send(self, client: "httpx.Client", body: bytes, deadline: float) -> Reply:
        seconds = deadline - time.monotonic()
        if seconds <= 0:
            raise TimeoutError
        with client.stream("POST", self._url, content=body, timeout=seconds) as response:
            content = bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_REPLY_BYTES:
                    raise InvalidAnswer(f"the reply from {self._url} is larger than {MAX_REPLY_BYTES >> 20} MB")
            return Reply(response.status_code, dict(response.headers), bytes(content))

    def _borrow(self) -> "httpx.Client":
        import httpx

        with suppress(Empty):
            return self._idle.get_nowait()
        use_proxy = not _is_loopback(urlsplit(self._url).hostname or "")
        return httpx.Client(headers=self._headers, verify=self._tls, trust_env=use_proxy)

    @cached_property
    def _tls(self) -> "ssl.SSLContext":
        """Loading the certificates takes longer than a local answer does, so do it once and only for HTTPS."""
        import ssl

        import httpx

        secure = urlsplit(self._url).scheme == "https"
        return httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    def _explain(self, error: Exception) -> Exception:
        import httpx

        if isinstance(error, httpx.TimeoutException):
            return TimeoutError()
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return Misconfigured(f"{self._url} has an untrusted certificate; name your authority in SSL_CERT_FILE")
        if isinstance(error, httpx.ConnectError | httpx.ProxyError):
            return Unavailable(f"cannot connect to {self._url} ({error}); check the URL and that the server runs")
        if isinstance(error, httpx.HTTPError):  # Its text may quote the peer, who may quote the key.
            return Unavailable(f"{self._url} broke off or did not speak HTTP ({type(error).__name__})")
        return Misconfigured(f"cannot send to {self._url}: {error}")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
