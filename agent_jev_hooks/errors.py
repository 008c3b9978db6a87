"""The one kind of error that commands show without a traceback."""


class UserError(Exception):
    """A mistake or an outage that the user can act on. The text names the cause and the fix."""
