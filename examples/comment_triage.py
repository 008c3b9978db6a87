"""Ask three questions of 50 comments, and print only ids and conclusions.

    python examples/comment_triage.py

With no key, the embedded judge answers. The comments are invented, about an imaginary notes app.
"""

import sys
from collections import defaultdict
from pathlib import Path

from agent_jev_hooks.judge import Choice, JudgeError, Noul, Score, connect
from agent_jev_hooks.judge.batch import run_batch
from agent_jev_hooks.judge.items import read_items

COMMENTS = Path(__file__).with_name("comments.jsonl")
SURE = 0.6

QUESTIONS = {
    "kind": Choice(
        "What is `text` mainly?",
        {
            "bug": "The writer reports that something is broken",
            "request": "The writer suggests a new feature",
            "question": "The writer asks for information",
            "praise": "The writer praises the product or says thanks",
            "other": "Anything else",
        },
    ),
    "anger": Score("How angry is the writer of `text`?", ["Not at all", "Somewhat", "Very"]),
    "billing": Noul("Is `text` about a payment or a subscription?"),
}


def progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        print(f"Judging {done}/{total}", end="\r" if done < total else "\n", file=sys.stderr)


def main() -> None:
    groups = defaultdict(list)
    for result in run_batch(connect(), read_items(str(COMMENTS), QUESTIONS), progress=progress):
        if result.response is None:
            groups[f"failed ({result.error})"].append(result.id)
            continue
        kind = result.response.choice("kind")
        groups[kind.choice if kind.probability >= SURE else "unsure"].append(result.id)
        if result.response.score("anger").value == 2:
            groups["angry"].append(result.id)
        if result.response.noul("billing").noul >= SURE:
            groups["billing"].append(result.id)
    for conclusion, ids in sorted(groups.items()):
        print(f"{conclusion}:", *ids)


if __name__ == "__main__":
    try:
        main()
    except JudgeError as error:
        sys.exit(str(error))
