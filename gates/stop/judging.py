"""Ask the judge about a final message that the rules could not read."""

from agent_jev_hooks import Choice, Judge, JudgeError

SURE = 0.9
"""The least probability on which an agent is sent back."""
_EXCERPT = 2_000
_STANCE = Choice(
    "A coding agent changed some code and ended its turn with `message`. How does the message present the work?",
    {
        "finished": "As finished or working, with no word that a check failed or was not run.",
        "admits": "It says that a check failed, could not run or was not run, or that the work is untested.",
        "midway": "As under way: it asks a question, waits for something or lays out a plan.",
        "other": "None of these, or it does not speak of the work.",
    },
)


def claims_success(judge: Judge, message: str) -> bool:
    """False on any doubt or fault, which leaves the rules' answer."""
    if len(message) > 2 * _EXCERPT:
        message = f"{message[:_EXCERPT]}\n…\n{message[-_EXCERPT:]}"
    try:
        answer = judge.ask({"message": message}, {"stance": _STANCE}).choice("stance")
    except JudgeError:
        return False
    return answer.value == "finished" and answer.probability >= SURE
