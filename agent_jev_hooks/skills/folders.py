"""A skill's folder: the standard `SKILL.md`, and a `skill.toml` for what its front matter cannot hold."""

import re
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
import yaml

from agent_jev_hooks.skills.command import Command
from agent_jev_hooks.skills.definition import Example, Json, Skill, SkillError
from agent_jev_hooks.skills.reading import blaming, read_as, read_text

DOCUMENTS = ("SKILL.md", "skill.md")
MANIFEST = "skill.toml"
MAX_FRONT_MATTER = 32_000

_FENCE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_Loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
"""Every scalar stays text, so `name: 2048` and `version: 1.10` mean what they say."""


class Variant(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    description: str
    fixed: Json
    examples: list[Example] = []


class Manifest(msgspec.Struct, forbid_unknown_fields=True):
    version: str = ""
    domain: str = ""
    permissions: list[str] = []
    dependencies: list[str] = []
    command: list[str] = []
    timeout: Annotated[float, msgspec.Meta(gt=0)] = 60
    parameters: Json = {}
    examples: list[Example] = []
    variants: list[Variant] = []


class Document(NamedTuple):
    front: Json
    body: str
    has_bom: bool


def read_document(folder: Path) -> Document:
    path = next((folder / name for name in DOCUMENTS if (folder / name).is_file()), None)
    if path is None:
        raise SkillError(f"{folder}: it has no SKILL.md")
    text = read_text(path)
    with blaming(path):
        parts = _FENCE.split(text.removeprefix("\ufeff"), maxsplit=2)
        if len(parts) < 3 or parts[0]:
            raise ValueError("it must start with YAML front matter, between two lines of ---")
        return Document(_parse(parts[1]), parts[2], text.startswith("\ufeff"))


def _parse(text: str) -> Json:
    if len(text) > MAX_FRONT_MATTER:
        raise ValueError(f"its front matter is longer than {MAX_FRONT_MATTER:,} characters")
    try:
        _check_structure(text)
        front = yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or str(error)
        place = f"line {mark.line + 1}" if mark else "its front matter"
        hint = "; quote a value that holds ': '" if "mapping values" in problem else ""
        raise ValueError(f"{place} is not valid YAML: {problem.splitlines()[0]}{hint}") from None
    if not isinstance(front, dict):
        raise ValueError("its front matter must be a mapping, with a name and a description")
    return front


def _check_structure(text: str) -> None:
    """PyYAML lets a repeated key win in silence, and older builds of its C loader nest without limit."""
    open_nodes: list[list[str | None]] = [[]]
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.NodeEvent):
            open_nodes[-1].append(getattr(event, "value", None))
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append([])
            if len(open_nodes) > 50:
                raise RecursionError
        elif isinstance(event, yaml.CollectionEndEvent):
            keys = open_nodes.pop()[::2]
            if isinstance(event, yaml.MappingEndEvent) and len(set(keys)) < len(keys):
                raise ValueError(f"its front matter repeats the key {max(keys, key=keys.count)}")


def read_skills(folder: Path, document: Document | None = None, project: Path | None = None) -> list[Skill]:
    """A folder's skill, then its variants. As lenient as the hosts are: the format's rules are lint's job.

    Given a `project`, the skill is that project's own and runs only while it is trusted.
    """
    front = (document or read_document(folder)).front
    name, description = front.get("name") or folder.name, front.get("description")
    if not (isinstance(name, str) and isinstance(description, str) and description.strip()):
        raise SkillError(f"{folder}: its front matter needs a name and a description, both text")
    manifest = read_as(folder / MANIFEST, Manifest) if (folder / MANIFEST).is_file() else Manifest()
    metadata = front.get("metadata")
    stated_version = metadata.get("version") if isinstance(metadata, dict) else None
    skill = Skill(
        name=name.strip(),
        description=description.strip(),
        version=manifest.version or (stated_version if isinstance(stated_version, str) else ""),
        domain=manifest.domain,
        permissions=manifest.permissions,
        dependencies=manifest.dependencies,
        examples=manifest.examples,
        parameters=manifest.parameters,
        function=Command(manifest.command, folder, manifest.timeout, project) if manifest.command else None,
        folder=folder,
        manual=front.get("disable-model-invocation") in ("true", "True"),
    )
    return [skill, *(skill.variant(v.name, v.description, v.fixed, v.examples) for v in manifest.variants)]
