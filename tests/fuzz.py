"""Fuzz the parsers with atheris: `python tests/fuzz.py payload|shell|output|message [libFuzzer options]`.

Not part of CI. The built-in gates must never fault, whatever a host sends.
"""

import sys
from pathlib import Path
from tempfile import mkdtemp

import atheris

with atheris.instrument_imports(include=["agent_jev_hooks", "agent_jev_gates"]):
    import agent_jev_gates.stop  # noqa: F401
    from agent_jev_hooks import hosts
    from agent_jev_hooks.signals import diagnosis  # noqa: F401
    from agent_jev_hooks.testing import Agent

    ADAPTERS = [hosts.get(name) for name in hosts.NAMES]

ROOT = Path(__file__).parents[1]
WORDS = sorted({word for path in ROOT.glob("[ag]*/**/*.toml") for word in path.read_text("utf-8").split()})
SHELL = r"""&& || | ; & ( ) $( ` ' " < > >> << EOF $ ${ } = - -- -c -i \ cd sed bash find -exec xargs git mv rm tee"""
ODD = [None, True, -1, 1e99, "", "\0", [], [None], {}, {"text": 1}, [{"type": "text"}]]
agent = Agent(Path(mkdtemp()), Path(mkdtemp()))


def text(data, common=()):
    """Mostly words that the rule tables know, which random bytes would never find."""
    words = []
    while data.remaining_bytes() and len(words) < 40:
        source = data.PickValueInList([WORDS, common or WORDS, None])
        words += [data.PickValueInList(source) if source else data.ConsumeUnicodeNoSurrogates(4)]
        words += [data.PickValueInList([" ", " ", "", "\n"])]
    return "".join(words)


def spoiled(value, data):
    if data.ConsumeIntInRange(0, 9) == 9:
        return data.PickValueInList(ODD)
    if isinstance(value, dict):
        return {key: spoiled(item, data) for key, item in value.items() if data.ConsumeIntInRange(0, 19) < 19}
    return [spoiled(item, data) for item in value] if isinstance(value, list) else value


def payload(data):
    agent.host = data.PickValueInList(list(hosts.NAMES))
    agent.send = lambda sent: Agent.send(agent, {key: spoiled(value, data) for key, value in sent.items()})
    agent.prompt("Fix it.")
    agent.edit("a.py", error="x" * data.ConsumeBool())
    agent.run("pytest", "1 failed", data.ConsumeIntInRange(0, 1), background=data.ConsumeBool())
    agent.stop("Done.")


def shell(data):
    agent.run(text(data, SHELL.split()), exit_code=data.ConsumeIntInRange(0, 1))
    agent.stop("Done.")


def output(data):
    agent.run(data.PickValueInList(["pytest", "npm test", "git push", "grep x"]), text(data), 1)


def message(data):
    agent.prompt(words := text(data))
    agent.edit("a.py")
    agent.stop(words)


def run(data):
    agent.new_session()
    target(atheris.FuzzedDataProvider(data))


if __name__ == "__main__":
    target = {function.__name__: function for function in (payload, shell, output, message)}[sys.argv.pop(1)]
    atheris.Setup(sys.argv, run)
    atheris.Fuzz()
