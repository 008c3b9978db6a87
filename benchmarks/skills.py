"""How well and how quickly `skills find` ranks, beside BM25 and one sentence model alone.

    python benchmarks/skills.py SKILLS.jsonl QUERIES.jsonl [--check]

A skill is a line of {name, description}, and a query one of {query, skill}. It needs the `local` extra.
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

FLOORS = {"BM25 alone": (0.40, 0.60), "skills find": (0.62, 0.84)}
"""Quantised models round differently on other processors, which moves a query or two."""
CHINESE = {
    "weather": ("查询指定城市的天气预报，包括温度、降水和风力。", "明天上海会下雨吗"),
    "sales": ("查询某个月的销售额和各产品的收入。", "上个月卖了多少钱"),
    "calendar": ("创建日程并邀请同事参加会议。", "Set up a meeting with Ann"),
    "translate": ("Translates text between languages.", "把这段话译成英文"),
}


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def write_library(folder, skills):
    for skill in skills:
        (folder / skill["name"]).mkdir(parents=True)
        (folder / skill["name"] / "SKILL.md").write_text(
            f"---\n{json.dumps(skill, ensure_ascii=False)}\n---\n", "utf-8"
        )
    return folder


def find(folder, queries, *options):
    command = [sys.executable, "-m", "agent_jev_hooks", "skills", "find", "-", "--dir", folder, *options]
    output = subprocess.check_output(command, input="\n".join(" ".join(query.split()) for query in queries).encode())
    return [[match["name"] for match in json.loads(line)] for line in output.splitlines()]


def one_model(skills):
    model = embedder.load(embedder.ENGLISH)
    vectors = model.embed(f"{skill['name'].replace('-', ' ')}: {skill['description']}" for skill in skills)
    return lambda query: [skills[at]["name"] for at in np.argsort(-(vectors @ model.embed([query])[0]))[:5]]


def accuracy(skills, cases, scratch):
    """Returns the names of the rankers that fall below their floors."""
    queries, folder = [case["query"] for case in cases], write_library(scratch / "given", skills)
    rankings = {
        "BM25 alone": find(folder, queries, "--no-models"),
        "MiniLM alone": list(map(one_model(skills), queries)),
        "skills find": find(folder, queries),
    }
    print(f"{'top-1 / top-5':14}{'all':>16}{'even lines':>16}{'odd lines':>16}")
    low = []
    for name, ranked in rankings.items():
        hits = np.array([(c["skill"] in r[:1], c["skill"] in r) for c, r in zip(cases, ranked, strict=True)])
        halves = (hits, hits[1::2], hits[::2])
        print(f"{name:14}" + "".join("   {:.3f} / {:.3f}".format(*part.mean(0)) for part in halves))
        low += [name] if any(hits.mean(0) < FLOORS.get(name, 0)) else []
    mixed = [{"name": name, "description": description} for name, (description, _) in CHINESE.items()]
    firsts = [found[0] for found in find(write_library(scratch / "mixed", mixed), [q for _, q in CHINESE.values()])]
    return low + ([] if firsts == list(CHINESE) else ["Chinese"])


def speed(skills, queries, scratch):
    """Over 1,000 skills, each described by two of the given descriptions."""
    pick = random.Random(0)
    many = [
        {"name": f"skill-{number}", "description": " ".join(s["description"] for s in pick.sample(skills, 2))}
        for number in range(1000)
    ]
    folder = write_library(scratch / "many", many)
    library = [Skill(**skill) for skill in many]
    medians = []
    for name, rank, options in (
        ("MiniLM alone", one_model(many), None),
        ("BM25 alone", Registry(library, models=False).find, ["--no-models"]),
        ("skills find", Registry(library).find, []),
    ):
        rank("warm up")
        wall, cpu = np.array([timed(rank, query) for query in queries]).T
        medians.append(np.median(cpu))
        line = f"{name:14}warm CPU {medians[-1]:.1f} ms ({medians[-1] / medians[0]:.2f}x)"
        line += f", p95 {np.percentile(cpu, 95):.1f}; wall {np.median(wall):.1f} ms, p95 {np.percentile(wall, 95):.1f}"
        if options is not None:
            line += f"; whole command {timed(find, folder, queries[:1], *options)[0]:.0f} ms"
        print(line)


def timed(function, *arguments):
    """Wall and CPU milliseconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    function(*arguments)
    return (time.perf_counter() - wall) * 1000, (time.process_time() - cpu) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("skills", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--check", action="store_true", help="fail below the accuracy floors, and time nothing")
    arguments = parser.parse_args()
    skills, cases = read_lines(arguments.skills), read_lines(arguments.queries)
    with tempfile.TemporaryDirectory() as scratch:
        low = accuracy(skills, cases, Path(scratch))
        if not arguments.check:
            speed(skills, [case["query"] for case in cases], Path(scratch))
        elif low:
            sys.exit(f"Below the floor: {', '.join(low)}")


if __name__ == "__main__":
    main()
