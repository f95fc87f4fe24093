"""The one error that bad input raises."""


class TraceError(ValueError):
    """A trace, table or option that the user has to correct: "file: place: cause"."""


class TraceWarning(UserWarning):
    """Something in a file was left out or assumed."""
