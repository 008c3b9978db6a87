"""Each way a judge can fail. Catch `JudgeError` to fall back on any of them."""

from agent_jev_hooks.errors import UserError


class JudgeError(UserError):
    """No answer was had. The text names the likely cause, and never holds a key."""


class InvalidRequest(JudgeError):
    """The request breaks the protocol, so it was not sent."""


class InvalidAnswer(JudgeError):
    """The reply does not answer the request: an unknown option, a missing answer, a NaN, or no JSON at all."""


class Refused(JudgeError):
    """The judge will not answer this request, but may answer the next: too long, or stopped by a firewall."""


class Misconfigured(JudgeError):
    """No request can succeed until the user acts: a wrong key, model or URL, or a missing library."""


class Unavailable(JudgeError):
    """The judge is down or out of reach. A later try may work."""


class TimedOut(Unavailable):
    """The wall-clock budget ran out."""


class RateLimited(Unavailable):
    """The service asks for fewer requests."""
