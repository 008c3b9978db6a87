"""What hosts run: `python -I -S hook.py HOST`. A script is compiled at every start, so the client is a module."""

import sys

if __name__ == "__main__":
    try:
        package = __file__[: -len("/hook.py")]
        sys.path += package, package[: -len("/agent_jev_hooks")] or "."
        from client import main  # type: ignore[import-not-found]  # By way of its package, it would cost 2% more.

        sys.path.remove(package)
        main(sys.argv[1])
    except Exception:  # Half an install must not hurt the host either.
        pass
