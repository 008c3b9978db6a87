"""The embedded judge's accuracy and calibration on labelled tasks, by task and by language.

    python benchmarks/judge_accuracy.py FOLDER [--check]

FOLDER holds a file for each task, named TASK-LANGUAGE.jsonl, with lines of {"state", "question", "label"}.
"""

import argparse
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from agent_jev_hooks.judge import connect
from agent_jev_hooks.judge.batch import run_batch
from agent_jev_hooks.judge.evaluation import Policy, evaluate
from agent_jev_hooks.judge.labelled import read_cases

FLOORS = {"en": 0.76, "zh": 0.71}
CALIBRATION_CEILING = 0.11
"""These leave a margin, since 8-bit arithmetic differs between processors and flips close answers."""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", help="NLI or NLI,EMBEDDER, in place of the defaults")
    parser.add_argument("--check", action="store_true", help="fail if a language is below its floor")
    options = parser.parse_args()
    judge = connect("embedded", options.model, warn=None)

    def measure(cases, results):
        return evaluate(judge.backend.name, cases, results, Policy())

    languages = defaultdict(list)
    for file in sorted(options.folder.glob("*.jsonl")):
        cases = list(read_cases(str(file), None))
        results = list(run_batch(judge, (case.item for case in cases), fresh=True))
        task = measure(cases, results)
        print(f"{file.stem:24} {task.accuracy:.3f} of {task.labels}, median {task.median_ms or 0:.0f} ms", flush=True)
        languages[file.stem.rpartition("-")[2]].append((cases, results))
    if not languages:
        sys.exit(f"{options.folder} holds no tasks")

    missed = []
    for language, tasks in languages.items():
        accuracy = statistics.mean(measure(*task).accuracy for task in tasks)
        whole = measure([case for cases, _ in tasks for case in cases], [one for _, ones in tasks for one in ones])
        sure = sum(action.triggers for action in whole.actions)
        wrong = sum(action.false_triggers for action in whole.actions)
        print(
            f"{language}: accuracy {accuracy:.3f}, calibration error {whole.calibration_error:.3f}; "
            f"{sure} of {whole.labels} answers reach {Policy.threshold}, and {sure - wrong} of those are right"
        )
        if whole.unanswered or accuracy < FLOORS.get(language, 0) or whole.calibration_error > CALIBRATION_CEILING:
            missed.append(language)
    if options.check and missed:
        sys.exit(f"below the floor: {', '.join(missed)}")


if __name__ == "__main__":
    main()
