"""The one exception that users are meant to see."""


class TroubletagError(Exception):
    """A fault that the user can mend. Its message is one line: the offending value and the next step."""
