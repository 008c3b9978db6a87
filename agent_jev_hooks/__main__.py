"""The `agent-jev` command."""

import io
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        # A host is waiting: no time to load click, whose exit status for a usage error would also read as a block.
        from agent_jev_hooks import client

        words = [word.removeprefix("--host=") for word in sys.argv[2:] if word != "--host"]
        client.main(words[0] if words else "")

    from agent_jev_hooks.cli import cli

    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows has a code page that lacks most letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    cli(prog_name="agent-jev")


if __name__ == "__main__":
    main()
