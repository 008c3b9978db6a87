"""The `agent-jev` command."""


def main() -> None:
    from agent_jev_hooks.cli import cli

    cli(prog_name="agent-jev")


if __name__ == "__main__":
    main()
