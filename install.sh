#!/bin/sh
# Install agent-jev in a private environment and wire the coding agents on this machine. See ./install.sh --help.
exec sh "$(dirname "$0")/scripts/python.sh" install.py "$@"
