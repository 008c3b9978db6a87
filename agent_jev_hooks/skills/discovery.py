"""Where skills are: the folders that hosts load, for the project and for the user, and installed plugins."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from agent_jev_hooks import hosts, paths
from agent_jev_hooks.hosts import wiring
from agent_jev_hooks.skills.definition import Skill, SkillError
from agent_jev_hooks.skills.folders import DOCUMENTS, MANIFEST, read_skills
from agent_jev_hooks.skills.plugins import plugin_skills
from agent_jev_hooks.skills.registry import Meter, Registry, no_meter, sift

MAX_DEPTH = 32


def skill_folders(roots: Iterable[Path], *, nested: bool = False) -> list[Path]:
    """The skills at or under `roots`, in order, and with `nested` those inside other skills.

    A folder reached by several links counts once.
    """
    seen: set[tuple[int, int]] = set()

    def walk(folder: Path, depth: int) -> Iterator[Path]:
        with suppress(OSError):
            status = folder.stat()
            if depth > MAX_DEPTH or (status.st_dev, status.st_ino) in seen:
                return
            seen.add((status.st_dev, status.st_ino))
            names = set(os.listdir(folder))
            if names & {*DOCUMENTS, MANIFEST}:
                yield folder
                if not nested:
                    return
            for name in sorted(names - {".git", ".venv", "node_modules"}):
                yield from walk(folder / name, depth + 1)

    return [folder for root in roots for folder in walk(Path(os.path.abspath(root)), 0)]


def host_roots(project: Path | None, host: str | None = None) -> list[Path]:
    """Where one host, or any, looks for a project's skills, or with no project for the user's."""
    names = [host] if host else hosts.NAMES
    return list(dict.fromkeys(root for name in names for root in wiring.get(name).skill_folders(project)))


def default_roots(project: Path, host: str | None = None) -> list[Path]:
    return [*host_roots(project, host), *host_roots(None, host)]


def runnable_folders(project: Path) -> list[Path]:
    """The project's own skills that have a `skill.toml`. They run only once `agent-jev trust` has pinned them."""
    users = host_roots(None)
    roots = [root for root in host_roots(project) if root not in users]
    return [folder for folder in skill_folders(roots) if (folder / MANIFEST).is_file()]


def read_all(folders: Iterable[Path], project: Path, complain: Callable[[str], None]) -> list[Skill]:
    own = {folder.resolve(): folder for folder in runnable_folders(project)}
    own_roots = tuple(set(host_roots(project)) - set(host_roots(None)))
    skills = []
    for folder in folders:
        listed = own.get(folder.resolve()) if own else None
        is_own = listed is not None or any(map(folder.is_relative_to, own_roots))
        try:
            skills += read_skills(listed or folder, project=project if is_own else None)
        except SkillError as error:
            complain(str(error))
    return skills


def discover(
    dirs: Sequence[Path] = (),
    *,
    project: Path | None = None,
    models: bool = True,
    warn: Callable[[str], None] = lambda _: None,
    meter: Meter = no_meter,
) -> Registry:
    """The skills under `dirs`, or else the project's, the user's and the plugins'.

    One that cannot be read or registered is left out, and `warn` hears why. Of two with one name, the first stays.
    """
    project = project or paths.project_root(Path.cwd())

    def complain(problem: str) -> None:
        warn(f"left out: {problem}")

    skills = read_all(skill_folders(dirs or default_roots(project)), project, complain)
    if not dirs:
        skills += plugin_skills(complain)
    usable = sift(skills, lambda skill, problem: complain(f"{skill.folder or skill.name}: {problem}"))
    return Registry(usable, models=models, warn=warn, meter=meter)
