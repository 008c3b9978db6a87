"""What a status other than 200 most likely means, in words that lead to the fix."""

import json
import re
from typing import Any

from agent_jev_hooks.judge.errors import JudgeError, Misconfigured, RateLimited, Refused, Unavailable
from agent_jev_hooks.judge.keys import HOSTED_URL, origin
from agent_jev_hooks.judge.transport import Reply


def explain(reply: Reply, url: str, model: str, key: str | None) -> JudgeError:
    try:
        body = json.loads(reply.body)
    except (ValueError, RecursionError):
        body = None
    said = reply.headers.get("location", "") if 300 <= reply.status < 400 else _message(body)
    kind, cause = _cause(reply.status, body, said, url, model, has_key=bool(key))
    details = [f"HTTP {reply.status} from {origin(url)}"]
    if said:
        details.append(f'"{_quote(said, key)}"')
    if request_id := reply.headers.get("x-typesafe-request-id"):
        details.append(f"request {_quote(request_id, key)}")
    return kind(f"{cause} ({', '.join(details)})")


def _cause(status: int, body: object, said: str, url: str, model: str, has_key: bool) -> tuple[type[JudgeError], str]:
    store = "`agent-jev key`" if origin(url) == HOSTED_URL else f"`agent-jev key --judge {origin(url)}`"
    wrong_model = f"the server does not know the model {model!r}; name another with --model"
    if status == 429:
        return RateLimited, "the rate limit or quota is used up; wait, or send fewer requests at once"
    if status == 408 or status >= 500:
        return Unavailable, "the server is down or overloaded"
    if status == 403 and not isinstance(body, dict):
        return Refused, "a firewall refused this input, perhaps for a command or URL in it; the next may pass"
    if status == 413 or "max_tokens_exceeded" in said:
        return Refused, "the input is too long; shorten or split the state"
    if re.search(r"(?i)modelerror|(unknown|invalid|unsupported) model|model\b.{0,80}\bnot (found|supported)", said):
        return Misconfigured, wrong_model
    if status in (401, 403) and not has_key:
        return Misconfigured, f"the server wants a key and none is set for it; store one with {store}"
    if status in (401, 403):
        return Misconfigured, f"the key is wrong (replace it with {store}), or on a gateway the model name {model!r} is"
    if status == 402:
        return Misconfigured, "the account is out of credit"
    if status in (404, 405):
        return Misconfigured, f"nothing answers at {url}; check the URL, and that the server has the model {model!r}"
    if status < 400:
        return Misconfigured, "the URL gives no answer itself, and redirects are not followed; use the final URL"
    return Refused, "the server rejected the request"


def _message(body: Any, depth: int = 0) -> str:
    """The words in an error body, in the shapes that Jev and its gateways use. Echoed input is left out."""
    if isinstance(body, str):
        return body
    if depth > 3:
        return ""
    if isinstance(body, list):
        return "; ".join(_message(item, depth + 1) for item in body[:3])
    if not isinstance(body, dict):
        return ""
    if "msg" in body and isinstance(body.get("loc"), list):
        return f"{'.'.join(map(str, body['loc'][1:]))}: {body['msg']}"
    parts = (_message(body.get(name), depth + 1) for name in ("type", "error_type", "error", "message", "detail"))
    return ": ".join(part for part in parts if part not in ("", "error"))


def _quote(text: str, key: str | None) -> str:
    text = text.replace(key, "[key]") if key else text
    return "".join(char if char.isprintable() else " " for char in text[:200])
