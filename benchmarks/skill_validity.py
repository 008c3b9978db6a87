"""Whether `skills lint` and the format's reference validator agree on which skills are valid.

    pip install skills-ref==0.1.1
    python benchmarks/skill_validity.py [DIR...]

It compares them on the skills under each DIR, or else on generated ones, and exits 1 if they differ.
The reference misreads some valid YAML. It gets such a file again in plainer YAML, and must agree then.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from skills_ref.validator import validate

# For each part of a file: forms that the format allows, then forms that are doubtful or wrong.
NAMES = (
    ["notes", "a", "a-1-b", "2048", "true", "笔记", "café", "n" * 64],
    ["Notes", "-a", "a-", "a--b", "a_b", "a b", "a.b", "n" * 65, "Ü", "ａ"],
)
NAME_LINES = (
    ["name: {}", 'name: "{}"', "name:   {}  # A comment"],
    ["", "name:", "name: other", "Name: {}", "name:\n  - {}"],
)
DESCRIPTIONS = (
    [f"description: {text}" for text in ("Notes.", "'It: works'", ">\n  Two\n  lines", "|-\n  A", "null", "x" * 1024)],
    ["", *(f"description:{text}" for text in ("", " ' '", " a: b", " 'open", "\n  a: b", " @a", " " + "字" * 1025))],
)
EXTRAS = (
    ["", "license: MIT", "allowed-tools: Bash(git:*) Read", "metadata:\n  v: 1.0", f"compatibility: {'c' * 500}"],
    [
        *("version: 1", "license: a\nlicense: b", "metadata: text", "metadata:\n  a:\n    - b", "stray words"),
        *(f"compatibility: {'c' * 501}", "compatibility:", "compatibility:\n  - a", "allowed-tools:\n  - Read"),
    ],
)
FRAMES = (
    ["---\n{}\n---\nBody\n", "---\n{}\n---", "--- \n{}\n---\nA\n---\nB\n", "---\n# Note\n\n{}\n\n---\n"],
    ["{}\n", "\n---\n{}\n---\n", "\ufeff---\n{}\n---\n", "---\n{}\n", "+++\n{}\n+++\n", "# Title\n---\n{}\n---\n"],
)
MISREAD = ["metadata: {a: b}\ndescription: Notes.", 'description: "Before --- after"', "description: &d Notes."]


def generate(root, count=1500):
    pick = random.Random(0)
    for number in range(count):
        parts = (NAMES, NAME_LINES, DESCRIPTIONS, EXTRAS, FRAMES)
        name, name_line, description, extra, frame = (pick.choice(part[pick.random() < 0.2]) for part in parts)
        lines = pick.sample([name_line.format(name), description, extra], 3)
        write(root / str(number) / name, frame.format("\n".join(lines)), pick.choice(["\n", "\r\n"]))
    for number, lines in enumerate(MISREAD):
        write(root / f"misread-{number}" / "notes", f"---\nname: notes\n{lines}\n---\n", "\n")


def write(folder, text, newline):
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text(text, "utf-8", newline=newline)


def is_misread(folder, errors):
    """Whether the reference accepts the same front matter without flow style, anchors or --- inside a value."""
    front = re.split(r"(?m)^---[ \t]*$", (folder / "SKILL.md").read_text("utf-8"))[1]
    if "---" not in front and not any("disallowed" in error for error in errors):
        return False
    fields = {key: value for key, value in yaml.load(front.replace("---", "___"), yaml.BaseLoader).items() if value}
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch, folder.name), f"---\n{yaml.dump(fields, allow_unicode=True)}---\n", "\n")
        return not validate(Path(scratch, folder.name))


def compare(roots):
    command = [sys.executable, "-m", "agent_jev_hooks", "skills", "lint", "--json", "--no-models"]
    linted = subprocess.run([*command, *(f"--dir={root}" for root in roots)], capture_output=True, encoding="utf-8")
    errors = [finding for finding in json.loads(linted.stdout) if finding["level"] == "error"]
    # The reference sees one folder at a time, so clashes between skills are beside the point.
    ours = {f["where"]: f["message"] for f in errors if f["rule"] != "registry"}
    folders = [file.parent for root in roots for file in root.rglob("SKILL.md")]
    if f"{len(folders):,} skill" not in linted.stderr:
        sys.exit(f"There are {len(folders):,} skills, but lint says: {linted.stderr}")
    differences = misread = 0
    for folder in folders:
        theirs = validate(folder)
        if theirs and str(folder) not in ours and is_misread(folder, theirs):
            misread += 1
        elif bool(theirs) != (str(folder) in ours):
            differences += 1
            print(f"{folder}\n  ours: {ours.get(str(folder), 'valid')}\n  reference: {theirs or 'valid'}")
    print(f"{len(folders)} skills, {len(ours)} invalid, {misread} misread by the reference, {differences} differences")
    return differences, misread


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if not (roots := [Path(root).resolve() for root in sys.argv[1:]]):
            generate(Path(scratch))
        differences, misread = compare(roots or [Path(scratch)])
    sys.exit(differences > 0 or (not roots and misread < len(MISREAD)))
