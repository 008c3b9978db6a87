"""Typed questions about a text or a structured state, for scripts, the command line and gates.

This import is light: a back end loads its libraries when it is first asked.
"""

from agent_jev_hooks.judge.answers import Answer, ChoiceAnswer, NoulAnswer, Response, ScoreAnswer
from agent_jev_hooks.judge.choosing import connect
from agent_jev_hooks.judge.core import Backend, Judge
from agent_jev_hooks.judge.errors import (
    InvalidAnswer,
    InvalidRequest,
    JudgeError,
    Misconfigured,
    RateLimited,
    Refused,
    TimedOut,
    Unavailable,
)
from agent_jev_hooks.judge.questions import (
    Choice,
    Noul,
    Question,
    Request,
    Score,
    Text,
    parse_question,
    parse_questions,
)

__all__ = [
    "Answer",
    "Backend",
    "Choice",
    "ChoiceAnswer",
    "InvalidAnswer",
    "InvalidRequest",
    "Judge",
    "JudgeError",
    "Misconfigured",
    "Noul",
    "NoulAnswer",
    "Question",
    "RateLimited",
    "Refused",
    "Request",
    "Response",
    "Score",
    "ScoreAnswer",
    "Text",
    "TimedOut",
    "Unavailable",
    "connect",
    "parse_question",
    "parse_questions",
]
