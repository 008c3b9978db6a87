"""What `run-tests.sh` runs: pytest, in a `.venv` that follows `pyproject.toml`."""

import subprocess
import sys

from environment import REPOSITORY, Environment, SetupError, say


def main() -> int:
    environment = Environment(REPOSITORY / ".venv")
    environment.ensure()
    wanted, stamp = (REPOSITORY / "pyproject.toml").read_bytes(), environment.folder / "installed-pyproject.toml"
    if not stamp.exists() or stamp.read_bytes() != wanted:
        say("Installing the package and its test tools")
        environment.install("--editable", f"{REPOSITORY}[test]")
        stamp.write_bytes(wanted)
    return subprocess.call([environment.python, "-m", "pytest", *(sys.argv[1:] or ["-n", "auto"])], cwd=REPOSITORY)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (SetupError, OSError) as error:
        sys.exit(f"Error: {error}")
