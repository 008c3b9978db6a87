"""`agent-jev skills`: list, lint, find, run and evaluate."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agent_jev_hooks.cli._judge import judge_option, open_judge, say, show_progress, write_json, write_line
from agent_jev_hooks.display import counted, plain, plain_lines, print_table
from agent_jev_hooks.errors import UserError, unknown
from agent_jev_hooks.paths import project_root

if TYPE_CHECKING:
    from agent_jev_hooks.skills import Agent, Call, Planner, Registry, Skill

NO_SKILLS = "There are no skills here. A skill is a folder with a SKILL.md, such as .agents/skills/NAME; or give --dir."
Command = Callable[..., None]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def options(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(function: Command) -> Command:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


common = options(
    click.option(
        "--dir", "dirs", type=FOLDER, multiple=True, help="Use only the skills under this folder. Repeatable."
    ),
    click.option("--json", "as_json", is_flag=True, help="Print JSON."),
)
no_models_option = click.option("--no-models", is_flag=True, help="Compare by words alone, with no embedded model.")
planning = options(
    click.option("--planner", metavar="WHERE", help="An OpenAI-compatible base URL, FILE.py:NAME or MODULE:NAME."),
    judge_option,
    click.option("--model", metavar="NAME", help="The planner's model, or else the judge's."),
    click.option("--agents", type=FILE, help="A TOML file of agents and what each may call."),
    click.option("--agent", metavar="NAME", help="Act as this one of them. The first by default."),
    click.option("--allow", metavar="PERMISSION", multiple=True, help="Grant a permission. Repeatable."),
)


@click.group("skills")
def command() -> None:
    """List, lint, find, run and evaluate skills.

    Without --dir, they are those that your hosts load for this project and for you, and those of Python plugins.
    """


@command.command("list")
@common
def list_skills(dirs: Sequence[Path], as_json: bool) -> None:
    """Show the skills."""
    skills = sorted(_registry(dirs), key=lambda skill: skill.name)
    if as_json:
        shown = ("name", "description", "version", "domain", "permissions", "dependencies", "examples", "parameters")
        _print_json(
            [
                {key: getattr(skill, key) for key in shown}
                | {"folder": skill.folder and str(skill.folder), "runnable": skill.function is not None}
                for skill in skills
            ]
        )
        return
    if skills:
        rows = ((s.name, "runnable" if s.function else "text", s.version, s.domain, _summary(s)) for s in skills)
        print_table(("Skill", "Kind", "Version", "Domain", "Description"), rows)


@command.command()
@common
@no_models_option
@click.option("--strict", is_flag=True, help="Exit 1 on warnings too.")
def lint(dirs: Sequence[Path], as_json: bool, no_models: bool, strict: bool) -> None:
    """Check the format's rules, and what makes models misuse a skill. Exits 1 on errors."""
    from agent_jev_hooks.skills import discovery, lint, plugins

    broken: list[str] = []
    folders = discovery.skill_folders(dirs or discovery.default_roots(_project()), nested=True)
    others = [] if dirs else plugins.plugin_skills(broken.append)
    findings = [lint.Finding("plugins", "error", "unreadable", problem) for problem in broken]
    findings += [
        lint.Finding(str(root), "error", "unreadable", "there is no SKILL.md in it or under it")
        for root in dirs
        if not discovery.skill_folders([root])
    ]
    findings += lint.lint(folders, others, models=not no_models, meter=show_progress)
    if as_json:
        _print_json(findings)
    for finding in () if as_json else findings:
        where = finding.where.removeprefix(f"{Path.cwd()}{os.sep}")
        _print(f"{where}: {finding.level}: {finding.message} [{finding.rule}]")
    errors = sum(finding.level == "error" for finding in findings)
    totals = {"skill": len(folders) + len(others), "error": errors, "warning": len(findings) - errors}
    say(", ".join(counted(number, noun) for noun, number in totals.items()) if any(totals.values()) else NO_SKILLS)
    sys.exit(1 if errors or (strict and findings) else 0)


@command.command()
@click.argument("query")
@common
@no_models_option
@click.option("--top", "-k", type=click.IntRange(1), default=5, show_default=True, help="How many to print.")
@click.option("--domain", help="Only the skills of this domain.")
def find(query: str, dirs: Sequence[Path], as_json: bool, no_models: bool, top: int, domain: str | None) -> None:
    """Print the skills that best fit QUERY. With -, read a query a line from stdin and print a list a line."""
    registry = _registry(dirs, no_models)
    among = {skill.name for skill in registry if skill.domain == domain} if domain else None
    if domain and not among:
        raise UserError(unknown("domain", domain, {skill.domain for skill in registry if skill.domain}))
    for text in click.open_file("-", encoding="utf-8-sig", errors="replace") if query == "-" else [query]:
        matches = registry.find(text, top, among)
        if as_json or query == "-":
            write_json([match._asdict() for match in matches])
        elif not matches:
            say("No skill fits.")
        else:
            for match in matches:
                _print(f"{match.score:.3f}  {match.name}")


@command.command()
@click.argument("request")
@common
@no_models_option
@click.option("--plan", type=FILE, help="A JSON or TOML file of steps, in place of a planner.")
@planning
def run(request: str, dirs: Sequence[Path], as_json: bool, no_models: bool, plan: Path | None, **given: Any) -> None:
    """Fulfil REQUEST with skills. With no plan or planner, the judge picks one. Exits 1 unless the task is done.

    A planner's key is read from AGENT_JEV_PLANNER_KEY.
    """
    from agent_jev_hooks import skills
    from agent_jev_hooks.skills import gating, log, reading

    if plan and (given["planner"] or given["where"]):
        raise click.UsageError("--plan takes the place of --planner and --judge")
    request = request.encode(errors="replace").decode()
    with redirect_stdout(sys.stderr):  # Python skills and planners may print.
        planner = reading.read_as(plan, skills.Plan) if plan else _planner(**given)
        if isinstance(planner, skills.Plan) and not planner.steps:
            raise UserError(f"{plan}: the plan has no steps")
        registry, veto = _registry(dirs, no_models), gating.gates_veto(_project())
        outcome = skills.run(request, registry, planner, _agent(**given), veto, on_call=_say_call)
    try:
        log.record(outcome, _project())
    except OSError as error:
        say(f"Warning: the run was not logged: {error}")
    if as_json:
        _print_json(outcome)
    else:
        results = [call.result for call in outcome.calls if call.result and call.status == "ok"]
        if outcome.status != "ok":
            say(f"Not done ({outcome.status}). {outcome.reply}")
            for result in results:
                _print_json(result)
        elif outcome.reply:
            write_line(plain_lines(outcome.reply))
        elif results:
            _print_json(results[-1].data)
    if outcome.status in ("forbidden", "incomplete"):
        _name_missing_permissions(registry, **given)
    sys.exit(0 if outcome.status == "ok" else 1)


@command.command("eval")
@click.argument("cases", type=FILE, required=False)
@common
@no_models_option
@click.option("--execute", is_flag=True, help="Run the skills, to check their results and whole tasks.")
@click.option("--baseline", type=FILE, help="Exit 1 if anything got worse since this was saved.")
@click.option("--save", type=click.Path(dir_okay=False, path_type=Path), help="Save the results as a baseline.")
@planning
def evaluate(cases: Path | None, dirs: Sequence[Path], as_json: bool, no_models: bool, **given: Any) -> None:
    """Measure the skills, and compare with a baseline.

    It checks their own examples, and the requests and tasks in CASES: JSON Lines, JSON or CSV.
    Only a regression from --baseline makes it exit 1.
    """
    from agent_jev_hooks.skills import evaluation, gating, running

    with redirect_stdout(sys.stderr):
        registry = _registry(dirs, no_models)
        listed = evaluation.example_cases(registry) + (evaluation.read_cases(cases) if cases else [])
        if not listed:
            raise UserError("There is nothing to check. Give the skills examples, or name a file of cases.")
        for name in sorted({case.skill for case in listed if case.skill and case.skill not in registry}):
            say(f"Warning: {cases}: {unknown('skill', name, (skill.name for skill in registry))[:300]}")
        baseline = given["baseline"] and evaluation.read_baseline(given["baseline"])
        planner = _planner(**given) if given["planner"] or given["where"] else None
        caller = running.Caller(registry, _agent(**given), gating.gates_veto(_project()))
        result = evaluation.evaluate(listed, caller, planner, given["execute"], show_progress)
    worse = evaluation.regressions(baseline, result) if baseline else []
    if as_json:
        _print_json(evaluation.as_json(result, worse))
    else:
        for line in evaluation.as_lines(result, worse):
            _print(line)
    if not given["execute"]:
        say("No skill was run: --execute checks their results, and whole tasks.")
    if given["execute"] or planner:
        _name_missing_permissions(registry, **given)
    if given["save"] and not worse:
        evaluation.save_baseline(given["save"], result)
    sys.exit(1 if worse else 0)


def _project() -> Path:
    return project_root(Path.cwd())


def _registry(dirs: Sequence[Path], no_models: bool = False) -> "Registry":
    from agent_jev_hooks.skills import discover

    registry = discover(dirs, models=not no_models, warn=lambda text: say(f"Warning: {text}"), meter=show_progress)
    if not registry:
        say(NO_SKILLS)
    return registry


def _planner(planner: str | None, where: str | None, model: str | None, **_: object) -> "Planner":
    from agent_jev_hooks.skills import planners

    if planner and where:
        raise click.UsageError("give --planner or --judge, not both")
    if not planner:
        return planners.JudgePlanner(open_judge(where, model))
    if not planner.lower().startswith(("http://", "https://")):
        return planners.import_planner(planner)
    if not model:
        raise click.UsageError("a planner's URL needs --model")
    return planners.ChatPlanner(planner, model, os.environ.get("AGENT_JEV_PLANNER_KEY", "").strip())


def _agent(agents: Path | None, agent: str | None, allow: Sequence[str], **_: object) -> "Agent":
    from agent_jev_hooks.skills.agents import Agent, read_agent

    if agents and allow:
        raise click.UsageError("with --agents, grant permissions in that file and not with --allow")
    if agent and not agents:
        raise click.UsageError("--agent needs --agents FILE")
    return read_agent(agents, agent) if agents else Agent(permissions=allow)


def _name_missing_permissions(registry: "Registry", agents: Path | None, allow: Sequence[str], **_: object) -> None:
    needed = {permission for skill in registry if skill.function for permission in skill.permissions}
    if not agents and (missing := sorted(needed - set(allow))):
        say(f"Some skills are out of reach until you pass {' '.join(f'--allow {name}' for name in missing)}.")


def _say_call(call: "Call") -> None:
    say(f"{call.skill}: {call.status}" + (f": {call.message}" if call.message else ""))


def _summary(skill: "Skill") -> str:
    text = " ".join(skill.description.split())
    return text if len(text) <= 80 else f"{text[:79]}…"


def _print(text: str) -> None:
    write_line(plain(text))


def _print_json(value: object) -> None:
    import msgspec

    write_json(msgspec.to_builtins(value))
