"""Load every gate for a project: installed packages, dropped-in files and config rules."""

import pkgutil
import sys
import traceback
from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial
from types import ModuleType
from typing import NoReturn

from agent_jev_hooks.config.model import Config, GateFile, GateTable
from agent_jev_hooks.errors import unknown
from agent_jev_hooks.facts import digest
from agent_jev_hooks.gates import Gate, gates_in
from agent_jev_hooks.registry.entry_points import installed_gates
from agent_jev_hooks.state.log import describe
from agent_jev_hooks.threads import Job

LOAD_SECONDS = 2.0


class Registry:
    def __init__(
        self, config: Config, plugins: Iterable[tuple[str, object]] = (), packages: Container[str] | None = None
    ) -> None:
        """`plugins` are named modules or objects to add. `packages` limits the installed gates to those names."""
        self.problems = list(config.problems)
        """Each mistake in config or in a gate, with its file and place."""
        self.stuck = False
        """Whether loading a gate overran, which leaves its thread running."""
        self._config = config
        self._unloaded: set[str] = set()
        found: list[Gate] = []
        for name, target, distribution in installed_gates():
            if packages is None or name in packages:
                found += self._load(name, distribution, partial(_import, target))
            else:
                self._unloaded.add(name)
        for name, file in config.gate_files.items():
            found += self._load(name, str(file.path), partial(_run, file))
        for name, plugin in plugins:
            found += gates_in(plugin, name, name, self.problems)
        found += config.rules.values()
        self.gates: Sequence[Gate] = sorted(
            (configured for gate in found if (configured := self._configure(gate))),
            key=lambda gate: (gate.options.order, gate.rank, not gate.options.guard),
        )
        self._check_tables(found)

    def _load(self, name: str, source: str, load: Callable[[], object]) -> list[Gate]:
        job = Job(load).start()
        if not job.wait(LOAD_SECONDS):
            self.stuck = True
            self.problems.append(f"{source}: importing `{name}` took over {LOAD_SECONDS:g} s; import slow things later")
        elif job.error:
            self.problems.append(_import_problem(source, job.error))
        else:
            self._config.watch.add(filter(None, [getattr(job.value, "__file__", None)]))
            return list(gates_in(job.value, name, source, self.problems))
        self._unloaded.add(name)
        return []

    def _configure(self, gate: Gate) -> Gate | None:
        table = self._config.tables.get(gate.name, GateTable())
        gate = gate._replace(options=gate.options._replace(mode=table.mode or gate.options.mode))
        if gate.options.settings is None or gate.options.mode == "off":
            return gate
        try:
            return gate._replace(settings=_settings(gate.options.settings, table))
        except Exception as error:
            problem = f"{table.place or f'{gate.source}: needs [gates.{gate.name}] in config.toml'}: {error}"
            if problem not in self.problems:
                self.problems.append(problem)
            # A guard that cannot run must not look like one that found nothing.
            return gate._replace(function=partial(_fail, problem), arguments=()) if gate.options.guard else None

    def _check_tables(self, gates: Sequence[Gate]) -> None:
        names = {gate.name for gate in gates} | self._unloaded
        with_settings = {gate.name for gate in gates if gate.options.settings} | self._unloaded
        for name, table in self._config.tables.items():
            if name not in names:
                self.problems.append(f"{table.place}: {unknown('gate', name, names)}")
            elif table.settings and name not in with_settings:
                self.problems.append(f"{table.place}: {unknown('key', next(iter(table.settings)), ['mode'])}")


def _import(target: str) -> object:
    return pkgutil.resolve_name(target if ":" in target else f"{target}:")


def _run(file: GateFile) -> ModuleType:
    """Run the bytes that were read and trusted. An import would read the file again, or bytecode beside it."""
    module = ModuleType(f"agent_jev_gate_{digest(str(file.path))}")
    module.__file__ = str(file.path)
    sys.modules[module.__name__] = module
    exec(compile(file.source, file.path, "exec", dont_inherit=True), vars(module))
    return module


def _settings(shape: type, table: GateTable) -> object:
    if not table.settings:
        return shape()
    from agent_jev_hooks.config.validation import validated

    return validated(table.settings, shape)


def _fail(problem: str) -> NoReturn:
    raise ValueError(problem)


def _import_problem(source: str, error: BaseException) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source]
    line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else None
    return f"{source}{f':{line}' if line else ''}: not loaded: {describe(error).splitlines()[-1]}"
