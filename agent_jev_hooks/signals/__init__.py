"""Pure functions that read facts out of commands, output and messages."""
