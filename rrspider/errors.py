"""Errors that reach the user as one line, and the exit statuses."""

FAILED = 1  # no seed could be fetched, or the output could not be written
WRONG_ARGUMENT = 2
FIELD_LOST = 3


class UserError(Exception):
    """Something that the user can put right. Its message is one line that names the cause."""

    status = FAILED


class ArgumentError(UserError):
    """A wrong argument, setting or input file."""

    status = WRONG_ARGUMENT
