"""The format's own rules, which are errors, and what makes models misuse a skill, which are warnings."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from agent_jev_hooks.skills.definition import Json, Skill, SkillError
from agent_jev_hooks.skills.folders import Document, read_document, read_skills
from agent_jev_hooks.skills.registry import Meter, Registry, no_meter, sift
from agent_jev_hooks.skills.text import has_boundary

KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
SHORT_DESCRIPTION = 100
LONG_BODY = 500

# fmt: off
CLIPPED_WORDS = frozenset({
    "acct", "addr", "amt", "attr", "btn", "calc", "cfg", "cmd", "cmp", "cnt", "ctx", "cust", "del", "dept", "desc",
    "dst", "dt", "emp", "fmt", "fn", "gen", "idx", "img", "inv", "lst", "mgmt", "mgr", "msg", "nm", "num", "obj",
    "ord", "pkg", "proc", "pwd", "qry", "qty", "req", "resp", "rpt", "svc", "tbl", "tmp", "ts", "txn", "upd", "usr",
    "val",
})
COMMON_ACRONYMS = frozenset({
    "AI", "API", "ASCII", "AWS", "CD", "CI", "CLI", "CPU", "CSS", "CSV", "DNS", "DOCX", "EU", "GIF", "GPU", "HTML",
    "HTTP", "HTTPS", "ID", "IDE", "IP", "ISO", "JPEG", "JPG", "JS", "JSON", "LLM", "MCP", "OK", "OS", "PDF", "PNG",
    "PHP", "PPTX", "PR", "REST", "SDK", "SEO", "SQL", "SSH", "SVG", "TLS", "TOML", "TSV", "UI", "UK", "URL", "US",
    "USD", "UTC", "UTF", "UX", "XLSX", "XML", "YAML",
    # Capitals for emphasis.
    "ALL", "AND", "ANY", "DO", "FOR", "IF", "MUST", "NEVER", "NO", "NOT", "ONLY", "OR", "SKIP", "THIS", "USE", "WHEN",
    "AFTER", "FIRST", "READ", "SKILL", "TO",
})
# fmt: on
_ACRONYM = re.compile(r"(?<![\w.(（/-])[A-Z]{2,5}(?!\w|\.\w|-\d| ?[(（])", re.ASCII)

Remark = tuple[Literal["error", "warning"], str, str]


class Finding(msgspec.Struct, frozen=True):
    where: str
    """The skill's folder, or a Python skill's name."""
    level: Literal["error", "warning"]
    rule: str
    message: str


def lint(
    folders: Sequence[Path], others: Sequence[Skill] = (), *, models: bool = True, meter: Meter = no_meter
) -> list[Finding]:
    """Check the skills in `folders`, and `others` that have none, each alone and all together."""
    findings: list[Finding] = []
    skills: list[Skill] = []

    def note(where: Skill | Path, *remarks: Remark) -> None:
        place = (where.folder or where.name) if isinstance(where, Skill) else where
        findings.extend(Finding(str(place), *remark) for remark in remarks)

    for folder in folders:
        try:
            document = read_document(folder)
            note(folder, *_format(document, folder))
            if isinstance(document.front.get("name", ""), str) and _is_text(document.front.get("description")):
                skills += read_skills(folder, document)
        except SkillError as error:
            note(folder, ("error", "unreadable", str(error).removeprefix(str(folder)).lstrip(":/\\ ")))
    skills += others
    for skill in skills:
        remarks = [*_wording(skill), *_parameters(skill)]
        if skill.template or not skill.folder:
            remarks += _identity({"name": skill.name, "description": skill.description})
        prefix = f"the variant {skill.name}: " if skill.template else ""
        note(skill, *((level, rule, prefix + message) for level, rule, message in remarks))

    usable = sift(skills, lambda skill, problem: note(skill, ("error", "registry", problem)))
    registry = Registry(usable, models=models, meter=meter)
    if len(registry) > 1:
        registry.index.download = False
        for one, other in registry.index.overlaps():
            advice = "merge them, or say in each description when to use the other"
            note(registry[one], ("warning", "overlap", f"{one} and {other} describe nearly the same job; {advice}"))
    return sorted(findings, key=lambda finding: (finding.where, finding.level))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _format(document: Document, folder: Path) -> Iterator[Remark]:
    front = document.front
    if document.has_bom:
        yield "error", "bom", "SKILL.md starts with a byte order mark, not with ---; save it as UTF-8 without one"
    if unknown := sorted(front.keys() - KEYS):
        yield "error", "unknown-key", f"the format has no {', '.join(unknown)}; use metadata or skill.toml"
    yield from _identity(front)
    if _is_text(front.get("name")) and _normal(front["name"].strip()) != _normal(folder.name):
        yield "error", "name", f"the name {front['name']} must equal the folder's, {folder.name}"
    compatibility = front.get("compatibility", "")
    if not isinstance(compatibility, str) or len(compatibility) > 500:
        yield "error", "compatibility", "compatibility must be text of at most 500 characters"
    # The format's own validator lets the next two pass.
    metadata = front.get("metadata") or {}
    if not isinstance(metadata, dict) or not all(isinstance(value, str) for value in metadata.values()):
        yield "warning", "metadata", "metadata should map text to text"
    if not isinstance(front.get("allowed-tools", ""), str):
        yield "warning", "allowed-tools", "allowed-tools should be one line of names with spaces between"
    if document.body.count("\n") > LONG_BODY:
        yield "warning", "long-body", f"SKILL.md has over {LONG_BODY} lines; move details into references/"


def _normal(name: str) -> str:
    return unicodedata.normalize("NFKC", name)


def is_valid_name(name: str) -> bool:
    name = _normal(name.strip())
    return len(name) <= 64 and name == name.lower() and all(part.isalnum() for part in name.split("-"))


def _identity(front: Json) -> Iterator[Remark]:
    if not _is_text(front.get("name")):
        yield "error", "name", "it needs a name"
    elif not is_valid_name(front["name"]):
        yield "error", "name", "a name is 1 to 64 lowercase letters, digits and single inner hyphens"
    if not _is_text(front.get("description")):
        yield "error", "description", "it needs a description, as text"
    elif len(front["description"]) > 1024:
        yield "error", "description", f"the description has {len(front['description'])} characters; 1024 are allowed"


def _wording(skill: Skill) -> Iterator[Remark]:
    text = skill.description
    # A Chinese character is wide, and says as much as two letters or more.
    if len(text) + sum(unicodedata.east_asian_width(character) == "W" for character in text) < SHORT_DESCRIPTION:
        advice = "say what it does, when to use it and what it returns"
        yield "warning", "short-description", f"the description is under {SHORT_DESCRIPTION} characters; {advice}"
    if not has_boundary(text):
        yield "warning", "no-boundary", 'the description does not say when not to use it; add "Not for ..."'
    names = " ".join([skill.name, *skill.properties])
    parts = {part.lower() for part in re.findall(r"[A-Z]?[a-z]+", f"{names} {text}")}
    explained = set(re.findall(r"[(（]([A-Z]{2,5})s?[)）]|([A-Z]{2,5}) ?[(（]", text))
    acronyms = set(_ACRONYM.findall(text)) - COMMON_ACRONYMS - {word for pair in explained for word in pair}
    if short := sorted(acronyms | (parts & CLIPPED_WORDS)):
        yield "warning", "abbreviation", f"spell out {', '.join(short)}"


def _parameters(skill: Skill) -> Iterator[Remark]:
    if not (skill.parameters or skill.examples):
        return
    from jsonschema import Draft202012Validator, SchemaError

    try:
        Draft202012Validator.check_schema(skill.schema)
    except SchemaError as error:
        yield "error", "schema", f"parameters is no JSON Schema, at {error.json_path}: {error.message}"
        return
    if skill.schema["type"] != "object":
        yield "error", "schema", 'parameters must have type = "object"'
    if stray := skill.parameters.keys() - _SCHEMA_WORDS - Draft202012Validator.VALIDATORS.keys():
        yield "error", "schema", f"{min(stray)} is no JSON Schema keyword; parameters go under parameters.properties"
    shown: set[str] = set()
    for example in skill.examples:
        if example.parameters is not None:
            shown |= example.parameters.keys()
            if fault := skill.fault(example.parameters):
                yield "error", "example", f"the example {example.request!r} does not fit the schema: {fault}"
    for name, schema in skill.properties.items():
        if not schema.get("description"):
            yield "warning", "parameter-description", f"the parameter {name} has no description"
        speaks_for_itself = schema.keys() & {"examples", "enum", "const"} or schema.get("type") == "boolean"
        if not (speaks_for_itself or name in shown):
            yield "warning", "parameter-example", f"the parameter {name} has no example"


_SCHEMA_WORDS = {"$schema", "$id", "$defs", "$comment", "definitions", "title", "description", "examples", "default"}
_SCHEMA_WORDS |= {"then", "else"}
