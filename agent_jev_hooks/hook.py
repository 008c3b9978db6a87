"""What hosts run: `python -I -S hook.py HOST`. A script is compiled at every start, so the client is a module."""

import sys

if __name__ == "__main__":
    sys.path.append(__file__[: -len("/agent_jev_hooks/hook.py")] or ".")
    try:
        from agent_jev_hooks.client import main

        main(sys.argv[1])
    except Exception:  # Half an install must not hurt the host either.
        pass
