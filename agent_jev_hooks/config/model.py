"""What config holds once it is read."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from agent_jev_hooks.hookspecs import Mode
from agent_jev_hooks.watch import Watch

if TYPE_CHECKING:
    from agent_jev_hooks.gates import Gate
    from agent_jev_hooks.signals.rules import Rule


class GateFile(NamedTuple):
    path: Path
    source: bytes


class GateTable(NamedTuple):
    """A `[gates.NAME]` table."""

    place: str = ""
    mode: Mode | None = None
    settings: dict[str, Any] = {}  # noqa: RUF012


class JudgeConfig(NamedTuple):
    url: str | None = None
    model: str | None = None
    hooks: bool = False
    """Whether gates may send what they see to the judge."""


class Config:
    def __init__(self, project: Path, watch: Watch | None = None) -> None:
        self.project = project
        self.watch = watch or Watch()
        self.gate_files: dict[str, GateFile] = {}
        self.rules: dict[str, Gate] = {}
        self.tables: dict[str, GateTable] = {}
        self.triage: list[Rule] = []
        self.checks: list[str] = []
        """Commands that count as checks, besides those that the rules know."""
        self.judge = JudgeConfig()
        self.untrusted: dict[Path, str] = {}
        """The project's files that were skipped, with the pin that each would need."""
        self.problems: list[str] = []
