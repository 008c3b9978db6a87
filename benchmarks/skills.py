"""How well and how quickly `skills find` ranks, beside BM25 and one sentence model alone.

    python benchmarks/skills.py SKILLS.jsonl QUERIES.jsonl [--check | --speed N]

The two files are ToolE's tools, as lines of {name, description}, and a sample of its queries, as lines of
{query, skill}. The queries in skill_queries/ ask for the same tools. A model wrote and labelled them once the ranking
was fixed, and nothing is fitted to them. It needs the `local` extra.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from agent_jev_hooks.judge.embedded import embedder
from agent_jev_hooks.skills import Registry, Skill

OURS = Path(__file__).with_name("skill_queries")
FLOORS = {
    ("given", "BM25 alone"): (0.40, 0.60),
    ("given", "skills find"): (0.61, 0.82),
    ("english", "skills find"): (0.62, 0.83),
    ("chinese", "skills find"): (0.56, 0.82),
}
"""Quantised models round differently on other processors, so each of their floors leaves five queries or more."""


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def write_library(folder, skills):
    for skill in skills:
        (folder / skill["name"]).mkdir()
        (folder / skill["name"] / "SKILL.md").write_text(
            f"---\n{json.dumps(skill, ensure_ascii=False)}\n---\n", "utf-8"
        )


def find(folder, queries, *options):
    command = [sys.executable, "-m", "agent_jev_hooks", "skills", "find", "-", "--dir", folder, *options]
    output = subprocess.check_output(command, input="\n".join(" ".join(query.split()) for query in queries).encode())
    return [[match["name"] for match in json.loads(line)] for line in output.splitlines()]


def one_model(skills):
    model = embedder.load(embedder.ENGLISH)
    vectors = model.embed(f"{skill['name'].replace('-', ' ')}: {skill['description']}" for skill in skills)
    return lambda query: [skills[at]["name"] for at in np.argsort(-(vectors @ model.embed([query])[0]))[:5]]


def accuracy(skills, given, folder):
    """Returns the rows that fall below their floors."""
    write_library(folder, skills)
    minilm = one_model(skills)
    rankers = {
        "BM25 alone": lambda queries: find(folder, queries, "--no-models"),
        "MiniLM alone": lambda queries: list(map(minilm, queries)),
        "skills find": lambda queries: find(folder, queries),
    }
    low = []
    for source, cases in ({"given": given} | {path.stem: read_lines(path) for path in sorted(OURS.iterdir())}).items():
        for name, rank in rankers.items():
            ranked = rank([case["query"] for case in cases])
            hits = np.mean([(c["skill"] in r[:1], c["skill"] in r) for c, r in zip(cases, ranked, strict=True)], axis=0)
            print(f"{source:8}{len(cases):4} queries  {name:14}top-1 {hits[0]:.3f}  top-5 {hits[1]:.3f}", flush=True)
            if any(hits < FLOORS.get((source, name), 0)):
                low.append(f"{name} on {source}")
    return low


def speed(skills, queries, count, folder):
    """Over `count` skills, each described by two of the given descriptions."""
    pick = random.Random(0)
    many = [
        {"name": f"skill-{number}", "description": " ".join(s["description"] for s in pick.sample(skills, 2))}
        for number in range(count)
    ]
    write_library(folder, many)
    library = [Skill(**skill) for skill in many]
    for name, models in (("BM25 alone", False), ("skills find", True)):
        rank = Registry(library, models=models).find
        first = timed(rank, "warm up")[1]
        wall, cpu = np.array([timed(rank, query) for query in queries]).T
        whole = timed(find, folder, queries[:1], *([] if models else ["--no-models"]))[0]
        print(
            f"{name:14}warm query {np.median(wall):.1f} ms, p95 {np.percentile(wall, 95):.1f}"
            f" (CPU {np.median(cpu):.1f}, p95 {np.percentile(cpu, 95):.1f});"
            f" first query CPU {first / 1000:.1f} s; whole command {whole / 1000:.1f} s",
            flush=True,
        )


def timed(function, *arguments):
    """Wall and CPU milliseconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    function(*arguments)
    return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("skills", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--check", action="store_true", help="fail below the accuracy floors")
    parser.add_argument("--speed", type=int, metavar="N", help="time queries over N skills, in place of accuracy")
    arguments = parser.parse_args()
    skills, cases = read_lines(arguments.skills), read_lines(arguments.queries)
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.speed:
            speed(skills, [case["query"] for case in cases], arguments.speed, Path(scratch))
        elif (low := accuracy(skills, cases, Path(scratch))) and arguments.check:
            sys.exit(f"Below the floor: {', '.join(low)}")


if __name__ == "__main__":
    main()
