"""The user's config and a project's, as one. A mistake costs the table that it is in, and is kept to be shown."""

from collections.abc import Iterator
from pathlib import Path

from agent_jev_hooks import trust
from agent_jev_hooks.config.model import Config, GateFile, JudgeConfig
from agent_jev_hooks.paths import PROJECT_FOLDER, config_dir
from agent_jev_hooks.watch import Watch

__all__ = ["Config", "JudgeConfig", "add_file", "config_files", "load_config"]

MAX_BYTES = 1024 * 1024


def load_config(project: Path, watch: Watch | None = None) -> Config:
    """Read the user's files, then those of the project's that are trusted. `watch` is told what was read."""
    config = Config(project, watch or Watch())
    theirs = project / PROJECT_FOLDER
    config.watch.add(path / name for path in (config_dir(), theirs) for name in ("config.toml", "gates"))
    config.watch.add([trust.trust_file()])
    for path in config_files(config_dir()):
        add_file(config, path)
    for path in config_files(theirs):
        add_file(config, path, needs_trust=True)
    return config


def config_files(folder: Path) -> Iterator[Path]:
    """The files in a config folder that take effect, in the order that they do. A later one overrides."""
    for path in (*sorted(folder.glob("gates/*")), folder / "config.toml"):
        skipped = path.name.startswith((".", "_", "test_", "conftest."))
        if path.suffix.lower() in (".py", ".toml") and not skipped and path.is_file():
            yield path


def add_file(config: Config, path: Path, *, needs_trust: bool = False) -> None:
    config.watch.add([path])
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        config.problems.append(f"{path}: cannot be read: {error.strerror}")
        return
    pin = trust.pin_content(content)  # Of the very bytes that will be used.
    if needs_trust and trust.pins(config.project).get(trust.pin_name(config.project, path)) != pin:
        config.untrusted[path] = pin
    elif len(content) > MAX_BYTES:
        config.problems.append(f"{path}: is over {MAX_BYTES >> 20} MB; split it")
    elif path.suffix.lower() == ".py":
        config.gate_files[path.stem] = GateFile(path, content)
    else:
        from agent_jev_hooks.config.tables import read_tables

        read_tables(config, path, content)
