#!/bin/sh
# Run the tests in .venv, which is made on first use. Arguments go to pytest.
exec sh "$(dirname "$0")/scripts/python.sh" run_tests.py "$@"
