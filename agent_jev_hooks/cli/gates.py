import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from agent_jev_hooks import hosts
from agent_jev_hooks.errors import UserError

if TYPE_CHECKING:
    from agent_jev_hooks.config import Config
    from agent_jev_hooks.testing import Reply

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
passes_options_on = {"ignore_unknown_options": True}


@click.group()
def command() -> None:
    """List, write and try gates."""


@command.command("list")
@json_option
def list_gates(as_json: bool) -> None:
    """Show each gate that applies in this project: its source, hooks, mode and last fault.

    Exits 1 if the config or a gate has a mistake.
    """
    from contextlib import redirect_stdout

    from agent_jev_hooks.display import print_table
    from agent_jev_hooks.registry import Registry
    from agent_jev_hooks.state.log import recent_faults

    config = _config()
    with redirect_stdout(sys.stderr):
        registry = Registry(config)
    faults = {fault.source: fault for fault in recent_faults()}
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for gate in registry.gates:
        fault = faults.get(gate.name)
        row: dict[str, Any] = {"name": gate.name, "mode": gate.options.mode, "hooks": [], "source": gate.source}
        row = rows.setdefault((gate.name, gate.source), row | {"last_fault": fault and fault.summary})
        row["hooks"].append(gate.hook + " (guard)" * gate.options.guard)
    if as_json:
        untrusted = [str(path) for path in config.untrusted]
        click.echo(json.dumps({"gates": list(rows.values()), "problems": registry.problems, "untrusted": untrusted}))
    else:
        print_table(
            ["Gate", "Mode", "Hooks", "Source", "Last fault"],
            [[r["name"], r["mode"], ", ".join(r["hooks"]), r["source"], r["last_fault"] or ""] for r in rows.values()],
        )
        _warn(config, registry.problems)
    sys.exit(bool(registry.problems))


@command.command()
@click.argument("name")
@click.option("--scope", type=click.Choice(["user", "project"]), default="user", help="For all projects, or this one.")
@click.option("--package", is_flag=True, help="Make an installable package in ./NAME instead.")
def new(name: str, scope: str, package: bool) -> None:
    """Write a gate with a passing test."""
    from agent_jev_hooks.paths import PROJECT_FOLDER, config_dir, project_root
    from agent_jev_hooks.setup.scaffold import write_gate

    if package:
        folder, then = Path(name), f"install it with `agent-jev gates add ./{name}`"
    elif scope == "project":
        folder, then = project_root(Path.cwd()) / PROJECT_FOLDER / "gates", "allow it with `agent-jev trust`"
    else:
        folder, then = config_dir() / "gates", "it runs from the next event"
    for path in write_gate(name, folder, package=package):
        click.echo(path)
    click.echo(f"Edit it, test it with `agent-jev gates test {folder}`, and {then}.", err=True)


@command.command(context_settings=passes_options_on)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def test(arguments: tuple[str, ...]) -> None:
    """Run pytest where the gates run, with the `agent` fixture. With no ARGUMENTS, test your own gates folder."""
    from importlib.util import find_spec

    from agent_jev_hooks.paths import config_dir

    if not find_spec("pytest"):
        raise UserError("pytest is not in agent-jev's environment. Add it with `agent-jev gates add pytest`.")
    own = config_dir() / "gates"
    if not arguments and not own.is_dir():
        raise UserError(f"{own} does not exist yet. Name the folder to test: `agent-jev gates test FOLDER`.")
    _run([sys.executable, "-m", "pytest", *(arguments or [str(own)])])


@command.command(context_settings=passes_options_on)
@click.argument("packages", nargs=-1, required=True, type=click.UNPROCESSED)
def add(packages: tuple[str, ...]) -> None:
    """Install gate packages where the gates run. They work from the next event.

    PACKAGES are what pip takes: a folder, a wheel, a git URL or a name, and `-e` for a folder that you are editing.
    """
    _run([*_pip("install"), *packages])
    _say_installed()


@command.command()
@click.argument("packages", nargs=-1, required=True)
def remove(packages: tuple[str, ...]) -> None:
    """Uninstall gate packages, by the names that `gates list` gives as their source."""
    _run([*_pip("uninstall"), *packages])
    _say_installed()


@command.command("try")
@click.option("--prompt", metavar="TEXT", help="The user types this.")
@click.option("--edit", metavar="PATH", multiple=True, help="The agent edits this file.")
@click.option("--run", metavar="COMMAND", help="The agent runs this. Nothing is really run.")
@click.option("--output", metavar="TEXT", default="", help="What the command prints.")
@click.option("--exit-code", metavar="N", type=int, default=0, help="How the command ends.")
@click.option("--stop", metavar="MESSAGE", help="The agent stops with this message.")
@click.option("--event", type=click.File("rb"), help="A saved payload of the host's, or - for stdin.")
@click.option("--host", type=click.Choice(hosts.NAMES), default=hosts.NAMES[0], show_default=True)
@json_option
def try_gates(
    prompt: str | None,
    edit: tuple[str, ...],
    run: str | None,
    output: str,
    exit_code: int,
    stop: str | None,
    event: BinaryIO | None,
    host: str,
    as_json: bool,
) -> None:
    """Fire made-up or saved events, and show each gate's verdict, time and traceback.

    The steps play in the order of the options below, in a session that is not stored. Exits 1 if a gate faults.

    \b
      agent-jev gates try --run "python app.py" --exit-code 1 --output "No module named 'yaml'"
      agent-jev gates try --edit app.py --stop "Done, all tests pass."
    """
    from contextlib import redirect_stdout
    from tempfile import TemporaryDirectory

    from agent_jev_hooks.testing import Agent

    config = _config()
    with TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        agent = Agent(config.project, Path(scratch), host, config)
        agent.raise_faults, agent.env = False, dict(os.environ)
        steps = [] if prompt is None else [("prompt", agent.prompt(prompt))]
        steps += [(f"edit {path}", agent.edit(Path(path).absolute())) for path in edit]
        steps += [] if run is None else [(f"run {run}", agent.run(run, output, exit_code))]
        steps += [] if stop is None else [("stop", agent.stop(stop))]
        steps += [] if event is None else [(f"event {event.name}", agent.send(_payload(event)))]
    if not steps:
        raise click.UsageError("Give at least one of --prompt, --edit, --run, --stop and --event.")
    results = [_result(step, reply) for step, reply in steps]
    if as_json:
        click.echo(json.dumps(results))
    else:
        _show(results)
    _warn(config, agent.problems)
    sys.exit(bool(agent.problems) or any(run.fault for _, reply in steps for run in reply.runs))


def _payload(file: BinaryIO) -> dict[str, Any]:
    try:
        payload = json.loads(file.read())
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file.name} is not one JSON payload: {error}") from None
    if not isinstance(payload, dict):
        raise UserError(f"{file.name} is not a JSON object, as a host's payload is.")
    return payload


def _result(step: str, reply: "Reply") -> dict[str, Any]:
    gates = [
        {
            "gate": run.gate,
            "hook": outcome.event.hook,
            "verdict": run.verdict and run.verdict.action,
            "text": run.verdict and run.verdict.text,
            "ms": round(run.seconds * 1000, 2),
            "fault": run.fault or None,
        }
        for outcome in reply.outcomes
        for run in outcome.runs
    ]
    return {"step": step, "gates": gates, **reply.decision._asdict()}


def _show(results: list[dict[str, Any]]) -> None:
    from agent_jev_hooks.display import plain_lines

    for result in results:
        click.secho(plain_lines(result["step"]), bold=True)
        for run in result["gates"]:
            verdict = "FAULT" if run["fault"] else run["verdict"] or "silent"
            click.echo(plain_lines(f"  {run['gate']:20} {run['hook']:16} {run['ms']:7.2f} ms  {verdict}"))
            if run["fault"]:
                click.echo(plain_lines("    " + run["fault"].replace("\n", "\n    ")))
        said = result["message"] or result["notice"]
        click.echo(plain_lines(f"  => {result['action'] or 'notice'}: {said}" if said else "  => silence"))


def _config() -> "Config":
    from agent_jev_hooks.config import load_config
    from agent_jev_hooks.paths import project_root

    return load_config(project_root(Path.cwd()))


def _warn(config: "Config", problems: list[str]) -> None:
    from agent_jev_hooks.display import plain_lines

    for path in config.untrusted:
        click.echo(plain_lines(f"Skipped {path}: it is new or changed. Allow it with `agent-jev trust`."), err=True)
    for problem in problems:
        click.echo(plain_lines(f"Mistake in {problem}"), err=True)


def _pip(action: str) -> list[str]:
    from importlib.util import find_spec
    from shutil import which

    if find_spec("pip"):
        options = ["--quiet", "--disable-pip-version-check", *["--yes"] * (action == "uninstall")]
        return [sys.executable, "-P", "-m", "pip", action, *options]
    if uv := which("uv"):
        return [uv, "pip", action, "--quiet", "--python", sys.executable]
    raise UserError(f"Neither pip nor uv is at hand. Add pip with `{sys.executable} -m ensurepip`.")


def _run(argv: list[str]) -> None:
    import subprocess

    if status := subprocess.call(argv):
        sys.exit(status)


def _say_installed() -> None:
    from agent_jev_hooks.display import plain
    from agent_jev_hooks.registry.entry_points import installed_gates

    click.echo(plain(f"Installed gates: {', '.join(sorted(name for name, *_ in installed_gates()))}."), err=True)
