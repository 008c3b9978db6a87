"""Which judge answers: the one named, else the environment's, else hosted Jev given a key, else the embedded one."""

import os
import warnings
from collections.abc import Callable, Mapping

from agent_jev_hooks.judge.core import Backend, Judge
from agent_jev_hooks.judge.errors import Misconfigured

EMBEDDED = "embedded"
HOSTED = "jev"


def connect(
    where: str | None = None,
    model: str | None = None,
    *,
    seconds: float = 30.0,
    breaker: bool = True,
    warn: Callable[[str], None] | None = warnings.warn,
) -> Judge:
    """The judge at `where`: "embedded", "jev" or a URL. Nothing is loaded or sent before the first `ask`.

    `seconds` bounds each ask of a remote judge, and `breaker` lets it fail fast during an outage.
    `warn` hears once of each badly built question.
    """
    where = where or default_judge()
    backend: Backend
    if where == EMBEDDED:
        from agent_jev_hooks.judge.embedded.backend import EmbeddedBackend

        backend = EmbeddedBackend(model)
    else:
        from agent_jev_hooks.judge.remote import RemoteBackend

        url, key = remote_access(where, os.environ)
        model = model or os.environ.get("TYPESAFE_DEFAULT_MODEL", "").strip()
        backend = RemoteBackend(url, model, key, seconds, breaker=breaker)
    return Judge(backend, warn)


def default_judge(configured: str | None = None) -> str:
    from agent_jev_hooks.judge.keys import HOSTED_URL, find_key

    named = os.environ.get("TYPESAFE_BASE_URL", "").strip() or configured
    return named or (HOSTED if find_key(HOSTED_URL) else EMBEDDED)


def remote_access(where: str, env: Mapping[str, str]) -> tuple[str, str | None]:
    """The URL of a remote judge, and its key. Hosted Jev needs one, so without it nothing is sent there."""
    from agent_jev_hooks.judge.keys import HOSTED_URL, find_key, origin

    url = HOSTED_URL if where == HOSTED else where
    key = find_key(url, env)
    if key is None and origin(url) == HOSTED_URL:
        raise Misconfigured("hosted Jev needs a key; store one with `agent-jev key`, or set TYPESAFE_API_KEY")
    return url, key
