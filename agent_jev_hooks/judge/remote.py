"""The back end for hosted Jev and any server that speaks its protocol."""

import json
import logging
import random
import threading
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from agent_jev_hooks import __version__
from agent_jev_hooks.judge.answers import Response
from agent_jev_hooks.judge.breaker import Breaker
from agent_jev_hooks.judge.errors import InvalidAnswer, JudgeError, RateLimited, Refused, TimedOut, Unavailable
from agent_jev_hooks.judge.keys import HOSTED_URL, origin
from agent_jev_hooks.judge.questions import Request
from agent_jev_hooks.judge.rejections import explain
from agent_jev_hooks.judge.transport import Reply, Transport

DEFAULT_MODEL = "jev-latest"
DEFAULT_SECONDS = 30.0
RETRIES = 2
FIRST_BACKOFF = 0.5
HOSTED_INTERVAL = 60 / 1200
"""Hosted Jev allows 1,200 requests a minute."""
MAX_REQUEST_BYTES = 4 * 2**20

log = logging.getLogger(__name__)


class RemoteBackend:
    """Each `answer` ends within `seconds` of wall clock, retries and waits included."""

    concurrency = 8

    def __init__(
        self,
        url: str,
        model: str | None = None,
        key: str | None = None,
        seconds: float = DEFAULT_SECONDS,
        *,
        breaker: bool = True,
    ) -> None:
        self._pace = _Pace(HOSTED_INTERVAL if origin(url) == HOSTED_URL else 0.0)
        base = url.rstrip("/").removesuffix("/systemone").removesuffix("/v1")
        self._url = f"{base}/v1/systemone"
        self._model = model or DEFAULT_MODEL
        self._key = key
        self._seconds = seconds
        self._breaker = Breaker(base, seconds) if breaker else None
        self.name = f"{base}#{self._model}"
        headers = {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": f"agent-jev-hooks/{__version__}",
        }
        self._transport = Transport(self._url, headers | {"Authorization": f"Bearer {key}"} if key else headers)

    def answer(self, request: Request, started: float | None = None) -> Response:
        """`started` is when the budget began to run, as a `time.monotonic()`, if that was before this call."""
        deadline = (started or time.monotonic()) + self._seconds
        body = json.dumps({"model": self._model, **request.to_wire()}, ensure_ascii=False).encode(errors="replace")
        if len(body) > MAX_REQUEST_BYTES:
            raise Refused(f"the request is larger than {MAX_REQUEST_BYTES >> 20} MB; shorten or split the state")
        if self._breaker is None:
            return self._parse(self._post(body, deadline), request)
        self._breaker.admit()
        try:
            reply = self._post(body, deadline)
        except Unavailable as error:
            self._breaker.failed(error)
            raise
        self._breaker.answered()
        return self._parse(reply, request)

    def _post(self, body: bytes, deadline: float) -> Reply:
        """The first reply that a retry could not improve on."""
        for attempt in range(RETRIES + 1):
            self._pace.wait(deadline)
            wait = FIRST_BACKOFF * 2**attempt * random.uniform(0.75, 1)
            try:
                reply = self._transport.post(body, deadline)
            except TimeoutError:
                raise TimedOut(f"no answer from {self._url} within {self._seconds:g} s") from None
            except Unavailable as unreachable:
                error: JudgeError = unreachable
            else:
                log.debug("HTTP %s, request %s", reply.status, reply.headers.get("x-typesafe-request-id"))
                if reply.status not in (408, 429) and reply.status < 500:
                    return reply
                error = explain(reply, self._url, self._model, self._key)
                wait = _retry_after(reply, wait)
            if attempt == RETRIES or time.monotonic() + wait >= deadline:
                break
            if isinstance(error, RateLimited):
                self._pace.slow_down(wait)
            else:
                time.sleep(wait)
        raise error

    def _parse(self, reply: Reply, request: Request) -> Response:
        if reply.status != 200:
            raise explain(reply, self._url, self._model, self._key)
        try:
            wire = json.loads(reply.body)
        except (ValueError, RecursionError):
            cause = "a proxy or login page may be in the way, or this is not a judge's URL"
            raise InvalidAnswer(f"the reply from {self._url} is not JSON; {cause}") from None
        return Response.from_wire(wire, request)


class _Pace:
    """Spaces the requests of all threads, so that one 429 slows the whole batch and not just one item."""

    def __init__(self, interval: float) -> None:
        self._least = self._interval = interval
        self._next = 0.0
        self._lock = threading.Lock()

    def wait(self, deadline: float) -> None:
        while True:
            with self._lock:
                now = time.monotonic()
                turn = self._next
                if turn <= now:
                    self._next = now + self._interval
                    self._interval = max(self._least, self._interval * 0.99)
                    return
            if turn >= deadline:
                raise RateLimited("the rate limit leaves no time for this request; wait, or send fewer at once")
            time.sleep(turn - now)

    def slow_down(self, pause: float) -> None:
        with self._lock:
            self._next = max(self._next, time.monotonic() + pause)
            self._interval = min(1.0, max(0.02, self._interval * 1.5))


def _retry_after(reply: Reply, default: float) -> float:
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if (seconds := float(reply.headers[header]) * unit) >= 0:
                return seconds
    with suppress(KeyError, ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(reply.headers["retry-after"]).timestamp() - time.time())
    return default
