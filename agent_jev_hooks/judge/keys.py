"""API keys. Each belongs to one origin, and is handed out for no other."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from agent_jev_hooks.judge.errors import Misconfigured
from agent_jev_hooks.paths import config_dir
from agent_jev_hooks.state import files

HOSTED_URL = "https://api.typesafe.ai"
VERSION = 1


def origin(url: str) -> str:
    """The scheme, host and port of a judge's URL. Raises `Misconfigured` for anything but a plain HTTP(S) URL."""
    if re.search(r"[@?#\\\s]", url):
        raise Misconfigured("a judge's URL takes no login, query or space; store a key with `agent-jev key`")
    try:
        parts = urlsplit(url)
        host, port, usual_port = parts.hostname, parts.port, {"http": 80, "https": 443}[parts.scheme]
    except (KeyError, ValueError):
        host = None
    if not host:
        raise Misconfigured(f"{url!r} is not a judge's URL, such as http://localhost:11434")
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, usual_port) else f":{port}")


def find_key(url: str, env: Mapping[str, str] = os.environ) -> str | None:
    """The key for `url`. TYPESAFE_API_KEY counts as set for TYPESAFE_BASE_URL, or without that for hosted Jev."""
    key = env.get("TYPESAFE_API_KEY", "").strip()
    if key and origin(env.get("TYPESAFE_BASE_URL", "").strip() or HOSTED_URL) == origin(url):
        return _checked(key)
    return stored_keys().get(origin(url))


def store_key(key: str, url: str = HOSTED_URL) -> None:
    _update(origin(url), _checked(key.strip()))


def remove_key(url: str = HOSTED_URL) -> None:
    _update(origin(url), None)


def key_file() -> Path:
    return config_dir() / "keys.json"


def stored_keys() -> dict[str, str]:
    """The stored keys, by origin."""
    try:
        stored = json.loads(key_file().read_bytes())
        if stored["version"] != VERSION:
            raise Misconfigured(f"{key_file()} is from a later release; upgrade agent-jev")
        return {place: _checked(key) for place, key in stored["keys"].items()}
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise Misconfigured(f"cannot read {key_file()}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Misconfigured(f"{key_file()} is damaged; delete it and run `agent-jev key` again") from None


def _update(place: str, key: str | None) -> None:
    with files.locked(key_file().with_suffix(".lock")):
        keys = {name: value for name, value in (stored_keys() | {place: key}).items() if value}
        files.replace(key_file(), json.dumps({"version": VERSION, "keys": keys}, indent=2).encode())


def _checked(key: str) -> str:
    if not re.fullmatch(r"[!-~]+", key):
        raise Misconfigured("a key is one word of printable ASCII; this one is empty or has other characters")
    return key
